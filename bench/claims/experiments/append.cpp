// Appending int64s to a slice whose capacity was reserved, and to one that grows.

#include <cstring>

#include "bench/claims/experiments/go_slice.h"
#include "bench/claims/experiments/sweep.h"

namespace splitline::claims {
namespace {

// One loop for both forms, so that only the growth differs.
SPLITLINE_OUT_OF_LINE StringHeader append_numbers(Heap& heap, std::byte* data, uint64_t capacity,
                                                  uint64_t count) {
  SliceHeader slice{data, 0, capacity};
  for (uint64_t i = 0; i < count; ++i) append<sizeof i>(heap, slice, &i, 1);
  return {slice.data, slice.length * sizeof(uint64_t)};
}

StringHeader append_reserved(Heap& heap, uint64_t count) {
  std::byte* data = heap.allocate(count * sizeof(uint64_t));
  std::memset(data, 0, count * sizeof(uint64_t));  // as make does
  return append_numbers(heap, data, count, count);
}

StringHeader append_grown(Heap& heap, uint64_t count) {
  return append_numbers(heap, heap.allocate(0), 0, count);
}

}  // namespace

Sweep append_sweep() {
  return {.series = kAppend,
          .model_of = "Go's append",
          .least = 16,
          .most = uint64_t{1} << 22,
          .forms = {{"reserved", fill_building<append_reserved, sizeof(uint64_t)>},
                    {"grown", fill_building<append_grown, sizeof(uint64_t)>,
                     "appending without reserving the capacity"}}};
}

}  // namespace splitline::claims
