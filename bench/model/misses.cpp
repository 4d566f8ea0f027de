#include "bench/model/misses.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace splitline::model {
namespace {

// How many times more crowded a region's sets are than if it used them all. Address bits above the
// page are the kernel's choice, and taken to be spread evenly.
double crowding(const Region& region, const CacheShape& cache, const Geometry& geometry) {
  if (cache.ways == 0 || region.count == 1) return 1;
  const uint64_t line = geometry.line_bytes;
  const uint64_t repeat =
      std::gcd(std::gcd(region.stride, cache.bytes / cache.ways), geometry.page_bytes);
  if (repeat <= line) return 1;
  std::vector<bool> used(repeat / line);
  for (const Span& span : region.spans) {
    const uint64_t first = span.first / line;
    const uint64_t end = std::min(span.last / line + 1, first + used.size());
    for (uint64_t index = first; index < end; ++index) used[index % used.size()] = true;
  }
  return static_cast<double>(used.size()) /
         static_cast<double>(std::count(used.begin(), used.end(), true));
}

// A repeating order misses on every line of a set that holds one line too many, and on no other.
double share_in_overfull_sets(double load, unsigned ways) {
  if (ways == 0) return 1;
  const double lines_a_set = load * ways;
  return std::min(1.0, (lines_a_set - ways) * (ways + 1) / lines_a_set);
}

// Che's approximation: a line stays for a fixed time after its last use, which is the time in which
// a cacheful of distinct lines is used. Returns the misses of a pass.
double shuffled_misses(const CacheShape& cache, const std::vector<Region>& regions, Order order,
                       const Geometry& geometry) {
  struct Class {
    double sharers, lines, room;
  };
  std::vector<Class> classes;
  for (const Region& region : regions) {
    const double factor = crowding(region, cache, geometry);
    for (const Sharing& sharing : sharing_of(region, geometry.line_bytes)) {
      classes.push_back(
          {static_cast<double>(sharing.sharers), sharing.lines, sharing.lines * factor});
    }
  }
  // `idle` is the chance that a given element is not visited in that time.
  const double capacity = static_cast<double>(cache.bytes) / geometry.line_bytes;
  double idle = 0.5;
  for (int halving = 2; halving < 48; ++halving) {
    double held = 0;
    for (const Class& each : classes) held += each.room * (1 - std::pow(idle, each.sharers));
    idle += std::ldexp(held > capacity ? 1 : -1, -halving);
  }
  // In a cycle the visiting element itself has been idle for a whole pass.
  const double certain = order == Order::Cycle ? 1 : 0;
  double misses = 0;
  for (const Class& each : classes) {
    misses += each.lines * each.sharers * std::pow(idle, each.sharers - certain);
  }
  return misses;
}

}  // namespace

double misses_in(const CacheShape& cache, const std::vector<Region>& regions, uint64_t lines,
                 const Footprint& footprint, const Geometry& geometry) {
  auto room = static_cast<double>(lines);
  for (const Region& region : regions) {
    const double factor = crowding(region, cache, geometry);
    if (factor > 1) room += (factor - 1) * distinct_lines(region, geometry.line_bytes);
  }
  const double load = room * geometry.line_bytes / cache.bytes;
  if (load <= 1) return 0;

  const double pass = footprint.order == Order::Sequential
                          ? static_cast<double>(lines)
                          : shuffled_misses(cache, regions, footprint.order, geometry);
  const double share =
      footprint.order == Order::Random ? 1 : share_in_overfull_sets(load, cache.ways);
  return pass * share / footprint.count;
}

}  // namespace splitline::model
