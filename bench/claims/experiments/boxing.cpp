// Summing a []int64, and a []any whose values each lie behind a pointer.

#include <bit>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"

namespace splitline::claims {
namespace {

struct AnyValue {
  const void* type;
  const uint64_t* data;
};

constexpr char kInt64Type = 0;

// A permutation of the numbers below `count`, a power of two: each step can be undone.
uint64_t scattered_place(uint64_t index, uint64_t count, uint64_t seed) {
  const int half = std::countr_zero(count) / 2;
  for (int step = 0; step < 2; ++step) {
    index = (index * 0x9e3779b97f4a7c15 + seed) & (count - 1);
    index ^= index >> half;
  }
  return index;
}

void fill_flat(Point& point, uint64_t count) {
  set_loop(point, {count * sizeof(uint64_t), kBlock, count / kBlock}, [count](Visit visit) {
    auto* values = take_array<uint64_t>(visit.memory, count);
    for (uint64_t i = 0; i < count; ++i) values[i] = i;
    return sum_over(count, [values](uint64_t i) { return values[i]; });
  });
}

// Boxes lie side by side, as Go's allocator leaves 8-byte values: the best case for boxing.
template <bool kScattered>
void fill_boxed(Point& point, uint64_t count) {
  const uint64_t bytes = count * (sizeof(AnyValue) + sizeof(uint64_t));
  set_loop(point, {bytes, kBlock, count / kBlock}, [count](Visit visit) {
    auto* values = take_array<AnyValue>(visit.memory, count);
    auto* boxes = take_array<uint64_t>(visit.memory, count);
    for (uint64_t i = 0; i < count; ++i) {
      uint64_t* box = &boxes[kScattered ? scattered_place(i, count, visit.seed) : i];
      *box = i;
      values[i] = {&kInt64Type, box};
    }
    return sum_over(count, [values](uint64_t i) {
      if (values[i].type != &kInt64Type) __builtin_trap();  // the type assertion
      return *values[i].data;
    });
  });
}

}  // namespace

Sweep boxing_sweep() {
  return {.series = kBoxing,
          .model_of = "Go's boxed values",
          .least = kBlock,
          .most = uint64_t{1} << 26,
          .forms = {{"flat", fill_flat},
                    {"boxed", fill_boxed<false>, "summing boxed values, not a flat array"},
                    {"scattered", fill_boxed<true>, "summing scattered boxes, not a flat array"}}};
}

}  // namespace splitline::claims
