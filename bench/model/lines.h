#pragma once

#include <cstdint>
#include <vector>

#include "bench/model/footprint.h"

namespace splitline::model {

// How many of `count` accesses, `stride` bytes apart from `first`, span a multiple of `boundary`.
uint64_t crossings(uint64_t first, uint64_t width, uint64_t stride, uint64_t count,
                   uint64_t boundary);

// The first and the last byte of an access to element 0.
struct Span {
  uint64_t first = 0;
  uint64_t last = 0;
};

// Accesses that move together through one stretch of memory.
struct Region {
  uint64_t stride = 0;
  uint64_t count = 1;
  std::vector<Span> spans;  // by first byte

  [[nodiscard]] uint64_t first() const { return spans.front().first; }
  [[nodiscard]] uint64_t last() const;  // of element 0
};

// In address order. Streams that overlap at the same stride become one region.
std::vector<Region> regions_of(const Footprint& footprint);

// The lines of each element, summed over the elements.
uint64_t line_touches(const Region& region, uint64_t line_bytes);

// Exact, unless elements reach into each other: the two ends of the region are then rounded up.
uint64_t distinct_lines(const Region& region, uint64_t line_bytes);

// Lines that `sharers` elements each touch.
struct Sharing {
  uint64_t sharers = 1;
  double lines = 0;
};

// Neglects the two ends of the region.
std::vector<Sharing> sharing_of(const Region& region, uint64_t line_bytes);

}  // namespace splitline::model
