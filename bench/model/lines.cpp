#include "bench/model/lines.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace splitline::model {
namespace {

// The sum of (start + i * step) / divisor over i below `count`, modulo 2^64, in Euclid's time.
uint64_t floor_sum(uint64_t start, uint64_t step, uint64_t count, uint64_t divisor) {
  uint64_t sum = 0;
  while (count > 1) {
    const uint64_t pairs = count % 2 == 0 ? count / 2 * (count - 1) : (count - 1) / 2 * count;
    sum += pairs * (step / divisor) + count * (start / divisor);
    step %= divisor;
    const uint64_t top = step * count + start % divisor;
    count = top / divisor;
    start = top % divisor;
    std::swap(step, divisor);
  }
  return count == 1 ? sum + start / divisor : sum;
}

// Calls `visit(shift, weight)` for each way that an element can lie in its lines, with the bytes
// from element 0 and the number of the first `count` elements that lie so.
template <typename Visit>
void for_each_phase(uint64_t stride, uint64_t count, uint64_t line_bytes, Visit visit) {
  const uint64_t period = count > 1 ? line_bytes / std::gcd(stride, line_bytes) : 1;
  for (uint64_t element = 0; element < std::min(period, count); ++element) {
    visit(element * stride, (count - element + period - 1) / period);
  }
}

uint64_t element_lines(const Region& region, uint64_t shift, uint64_t line_bytes) {
  uint64_t lines = 0;
  uint64_t unseen = 0;
  for (const Span& span : region.spans) {
    const uint64_t end = (span.last + shift) / line_bytes + 1;
    if (end <= unseen) continue;
    lines += end - std::max(unseen, (span.first + shift) / line_bytes);
    unseen = end;
  }
  return lines;
}

bool elements_overlap(const Region& region) {
  return region.count > 1 && region.last() - region.first() >= region.stride;
}

// The same bytes, cut into elements that keep within the stride.
Region folded(const Region& region) {
  const uint64_t origin = region.first();
  const uint64_t stride = region.stride;
  Region result{stride, region.count + (region.last() - origin) / stride, {}};
  for (const Span& span : region.spans) {
    const uint64_t first = (span.first - origin) % stride;
    const uint64_t last = first + std::min(span.last - span.first, stride - 1);
    result.spans.push_back({origin + first, origin + std::min(last, stride - 1)});
    if (last >= stride) result.spans.push_back({origin, origin + last - stride});
  }
  std::sort(result.spans.begin(), result.spans.end(),
            [](const Span& a, const Span& b) { return a.first < b.first; });
  return result;
}

}  // namespace

uint64_t crossings(uint64_t first, uint64_t width, uint64_t stride, uint64_t count,
                   uint64_t boundary) {
  if (width > boundary) return count;
  if (width <= 1) return 0;
  return floor_sum(first + width - 1, stride, count, boundary) -
         floor_sum(first, stride, count, boundary);
}

uint64_t Region::last() const {
  uint64_t last = 0;
  for (const Span& span : spans) last = std::max(last, span.last);
  return last;
}

std::vector<Region> regions_of(const Footprint& footprint) {
  std::vector<std::pair<Span, uint64_t>> moving;
  for (const Stream& stream : footprint.streams) {
    for (const Access& access : stream.accesses) {
      if (access.width == 0) continue;
      const uint64_t first = stream.base + access.offset;
      moving.push_back(
          {{first, first + access.width - 1}, footprint.count > 1 ? stream.stride : 0});
    }
  }
  std::sort(moving.begin(), moving.end(),
            [](const auto& a, const auto& b) { return a.first.first < b.first.first; });

  std::vector<Region> regions;
  uint64_t reach = 0;
  for (const auto& [span, stride] : moving) {
    const uint64_t count = stride == 0 ? 1 : footprint.count;
    if (regions.empty() || regions.back().stride != stride || (stride > 0 && span.first > reach)) {
      regions.push_back({stride, count, {}});
      reach = 0;
    }
    regions.back().spans.push_back(span);
    reach = std::max(reach, span.last + (count - 1) * stride);
  }
  return regions;
}

uint64_t line_touches(const Region& region, uint64_t line_bytes) {
  uint64_t touches = 0;
  for_each_phase(region.stride, region.count, line_bytes, [&](uint64_t shift, uint64_t weight) {
    touches += weight * element_lines(region, shift, line_bytes);
  });
  return touches;
}

uint64_t distinct_lines(const Region& region, uint64_t line_bytes) {
  if (elements_overlap(region)) return distinct_lines(folded(region), line_bytes);
  const uint64_t touches = line_touches(region, line_bytes);
  if (region.count == 1) return touches;
  // Neighbours share a line unless a boundary lies between the end of one and the next's start.
  const uint64_t gaps = region.count - 1;
  const uint64_t gap_width = region.first() + region.stride - region.last() + 1;
  return touches - (gaps - crossings(region.last(), gap_width, region.stride, gaps, line_bytes));
}

std::vector<Sharing> sharing_of(const Region& region, uint64_t line_bytes) {
  if (elements_overlap(region)) return sharing_of(folded(region), line_bytes);
  if (region.count == 1) return {{1, static_cast<double>(line_touches(region, line_bytes))}};

  std::vector<Sharing> classes;
  const auto add = [&](uint64_t sharers, uint64_t touches) {
    auto found = std::find_if(classes.begin(), classes.end(),
                              [&](const Sharing& known) { return known.sharers == sharers; });
    if (found == classes.end()) found = classes.insert(found, {sharers, 0});
    found->lines += static_cast<double>(touches) / static_cast<double>(sharers);
  };
  const uint64_t extent = region.last() - region.first();
  for_each_phase(region.stride, region.count, line_bytes, [&](uint64_t shift, uint64_t weight) {
    const uint64_t first = (region.first() + shift) % line_bytes;
    const uint64_t last = (region.last() + shift) % line_bytes;
    const uint64_t before = (first + extent) / region.stride;
    const uint64_t after = (line_bytes - 1 - last + extent) / region.stride;
    const uint64_t lines = element_lines(region, shift, line_bytes);
    if (lines == 1) return add(before + 1 + after, weight);
    add(before + 1, weight);
    add(1, weight * (lines - 2));
    add(1 + after, weight);
  });
  return classes;
}

}  // namespace splitline::model
