#include "bench/model/footprint.h"

#include <algorithm>

#include "bench/model/lines.h"
#include "bench/model/misses.h"

namespace splitline::model {

Expectation expect(const Footprint& footprint, const Geometry& geometry) {
  Expectation result;
  result.misses.resize(geometry.caches.size());
  if (footprint.count == 0) return result;
  const uint64_t line = geometry.line_bytes;
  const auto count = static_cast<double>(footprint.count);

  for (const Stream& stream : footprint.streams) {
    for (const Access& access : stream.accesses) {
      const auto crossing = [&](uint64_t boundary) {
        return crossings(stream.base + access.offset, access.width, stream.stride, footprint.count,
                         boundary);
      };
      const uint64_t splits = crossing(line);
      if (splits == 0) continue;
      (access.store ? result.split_stores : result.split_loads) += splits / count;
      result.page_splits += crossing(geometry.page_bytes) / count;
    }
  }

  const std::vector<Region> regions = regions_of(footprint);
  uint64_t lines = 0;
  const Region* previous = nullptr;
  for (const Region& region : regions) {
    lines += distinct_lines(region, line);
    if (previous != nullptr) {
      const uint64_t end = previous->last() + (previous->count - 1) * previous->stride;
      if (end / line == region.first() / line) --lines;
    }
    previous = &region;
    if (footprint.order != Order::Sequential) {
      result.lines_touched += static_cast<double>(line_touches(region, line)) / region.count;
    }
  }
  if (footprint.order == Order::Sequential) result.lines_touched = lines / count;
  result.working_set_bytes = lines * line;

  for (size_t level = 0; level < geometry.caches.size(); ++level) {
    const double misses = misses_in(geometry.caches[level], regions, lines, footprint, geometry);
    if (misses == 0) break;
    result.misses[level] = level == 0 ? misses : std::min(misses, result.misses[level - 1]);
  }
  return result;
}

}  // namespace splitline::model
