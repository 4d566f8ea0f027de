#include "bench/measure/sibling_watch.h"

#include <algorithm>
#include <cmath>

namespace splitline {

void SiblingWatch::record(double cycles) {
  constexpr double kFewestCycles = 0.02;
  constexpr double kBinsAFold = 100;
  // A busy sibling takes a quarter to a half of the width; the probe itself varies by a few
  // percent.
  constexpr double kMargin = 1.12;
  constexpr uint64_t kReadingsBetweenUpdates = 32;

  const double bin = kBinsAFold * std::log(std::max(cycles, kFewestCycles) / kFewestCycles);
  ++histogram_[std::min(static_cast<size_t>(bin), histogram_.size() - 1)];
  if (++readings_ % kReadingsBetweenUpdates != 0) return;
  // The second percentile, and never the very best, which may be a fluke.
  size_t alone = 0;
  for (uint64_t seen = histogram_[0]; seen < readings_ / 50 + 3;) seen += histogram_[++alone];
  limit_ =
      kMargin * std::min(slowest_alone_,
                         kFewestCycles * std::exp(static_cast<double>(alone + 1) / kBinsAFold));
}

}  // namespace splitline
