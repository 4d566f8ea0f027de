#include "bench/measure/best_pace.h"

#include <algorithm>
#include <cmath>

namespace splitline {

void BestPace::record(double cycles) {
  constexpr double kFewestCycles = 0.02;
  constexpr double kBinsAFold = 100;
  constexpr uint64_t kReadingsBetweenUpdates = 32;

  const double bin = kBinsAFold * std::log(std::max(cycles, kFewestCycles) / kFewestCycles);
  ++histogram_[std::min(static_cast<size_t>(bin), histogram_.size() - 1)];
  if (++readings_ % kReadingsBetweenUpdates != 0) return;
  // The second percentile, and never the very best, which may be a fluke.
  size_t best = 0;
  for (uint64_t seen = histogram_[0]; seen < readings_ / 50 + 3;) seen += histogram_[++best];
  limit_ = margin_ * std::min(known_best_,
                              kFewestCycles * std::exp(static_cast<double>(best + 1) / kBinsAFold));
}

}  // namespace splitline
