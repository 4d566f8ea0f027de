#pragma once

#include <functional>
#include <random>
#include <utility>
#include <vector>

#include "bench/measure/load_watch.h"
#include "bench/measure/stopwatch.h"

namespace splitline {

struct Schedule {
  int rounds = 6;  // for every point
  int most_rounds = 24;
  // More rounds go to a point until it has had this long, or three times that in a comparison,
  double point_seconds = 0.04;
  // and to all points until they have had this share of the first rounds' time.
  double extra_share = 0.5;
  uint64_t seed = 1;
};

// The world around an engine, so that tests can script it.
struct Surroundings {
  std::function<Visit(const Point&, std::mt19937_64&)> place;
  std::function<ForeignLoad()> foreign_load = [] { return ForeignLoad{}; };
  // Given the share of the work that is done. Returns false to stop.
  std::function<bool(double done)> proceed = [](double) { return true; };
  uint64_t last_cache_bytes = 0;
};

// Indices of a baseline and a candidate whose verdict matters.
using Pair = std::pair<size_t, size_t>;

// Visits the subjects in seeded, shuffled rounds, and gives more rounds to those whose interval is
// still wide or whose comparison is still open. False if it was stopped.
bool sample_in_rounds(std::vector<Subject>& subjects, const std::vector<Pair>& comparisons,
                      const Schedule& schedule, Clock& clock, Stopwatch& stopwatch,
                      const Surroundings& surroundings);

}  // namespace splitline
