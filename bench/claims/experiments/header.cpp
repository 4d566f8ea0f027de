// Copying, slicing and converting string and slice headers, beside copying their bytes.

#include <cstring>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {
namespace {

constexpr uint64_t kHeaders = 16;

// Each reads `from` and writes `to`, and returns the length written.
uint64_t copy_string(const StringHeader& from, StringHeader& to) {
  to = from;
  return from.length;
}

uint64_t copy_slice(const SliceHeader& from, SliceHeader& to) {
  to = from;
  return from.length;
}

// from[1:], with its bounds check.
uint64_t reslice(const SliceHeader& from, SliceHeader& to) {
  if (from.length < 1) __builtin_trap();
  to = {from.data + 1, from.length - 1, from.capacity - 1};
  return to.length;
}

uint64_t convert(const SliceHeader& from, StringHeader& to) {
  to = {from.data, from.length};
  return to.length;
}

template <typename From, typename To, uint64_t (*kOperation)(const From&, To&)>
void fill_header(Point& point, uint64_t length) {
  set_loop(point, {kHeaders * (sizeof(From) + sizeof(To)), kBlock}, [length](Visit visit) {
    auto* from = take_array<From>(visit.memory, kHeaders);
    auto* to = take_array<To>(visit.memory, kHeaders);
    // Nothing follows the pointer, so the bytes need not exist.
    for (uint64_t i = 0; i < kHeaders; ++i) {
      from[i] = {reinterpret_cast<std::byte*>(from), length};
      if constexpr (requires { from->capacity; }) from[i].capacity = length;
    }
    return sum_over(kBlock, [from, to](uint64_t i) {
      return kOperation(from[i % kHeaders], to[i % kHeaders]);
    });
  });
}

void fill_bytes(Point& point, uint64_t length) {
  set_loop(point, {2 * length}, [length](const Visit& visit) -> Loop::Body {
    return [length, from = visit.memory](uint64_t first, uint64_t end) {
      for (uint64_t iteration = first; iteration < end; ++iteration) {
        std::memcpy(from + length, from, length);
        fence_compiler();
      }
      return (end - first) * length;
    };
  });
}

}  // namespace

Sweep header_sweep() {
  return {.series = kHeader,
          .model_of = "Go's string and slice headers",
          .least = 1,
          .most = uint64_t{1} << 26,
          .forms = {{"string", fill_header<StringHeader, StringHeader, copy_string>,
                     "copying a longer string's header"},
                    {"slice", fill_header<SliceHeader, SliceHeader, copy_slice>,
                     "copying a longer slice's header"},
                    {"reslice", fill_header<SliceHeader, SliceHeader, reslice>,
                     "slicing a longer slice"},
                    {"convert", fill_header<SliceHeader, StringHeader, convert>,
                     "converting a longer slice without a copy"},
                    {"bytes", fill_bytes, "copying a longer string's bytes"}},
          .baseline = Sweep::Baseline::SmallestScale};
}

}  // namespace splitline::claims
