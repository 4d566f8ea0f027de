#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {

// The capacity that Go's append asks for, before its allocator rounds up to a size class.
constexpr uint64_t grown_capacity(uint64_t capacity, uint64_t needed) {
  if (needed > 2 * capacity) return needed;
  if (capacity < 256) return 2 * capacity;
  while (capacity < needed) capacity += (capacity + 768) / 4;
  return capacity;
}

// Stands in for Go's heap: allocation moves a pointer round a ring, and collection is free. So it
// flatters whichever form allocates more.
class Heap {
 public:
  // Three times the largest allocation, so that a new one never overlaps the one before it.
  static constexpr uint64_t bytes_for(uint64_t final_bytes) { return 6 * final_bytes; }

  Heap(std::byte* memory, uint64_t bytes) : memory_(memory), bytes_(bytes) {}

  std::byte* allocate(uint64_t bytes) {
    const uint64_t start = used_ + bytes > bytes_ ? 0 : used_;
    used_ = start + bytes;
    return memory_ + start;
  }

 private:
  std::byte* memory_;
  uint64_t bytes_;
  uint64_t used_ = 0;
};

// As Go's growslice: copies the elements, and clears the room beyond those about to be added.
template <size_t kElementBytes>
[[gnu::noinline]] SliceHeader grow(Heap& heap, std::byte* data, uint64_t length, uint64_t capacity,
                                   uint64_t needed) {
  capacity = grown_capacity(capacity, needed);
  std::byte* grown = heap.allocate(capacity * kElementBytes);
  std::memset(grown + needed * kElementBytes, 0, (capacity - needed) * kElementBytes);
  if (length > 0) std::memcpy(grown, data, length * kElementBytes);
  return {grown, length, capacity};
}

template <size_t kElementBytes>
[[gnu::always_inline]] inline void append(Heap& heap, SliceHeader& slice, const void* elements,
                                          uint64_t count) {
  const uint64_t needed = slice.length + count;
  if (needed > slice.capacity) [[unlikely]] {
    const SliceHeader grown =
        grow<kElementBytes>(heap, slice.data, slice.length, slice.capacity, needed);
    slice.data = grown.data;
    slice.capacity = grown.capacity;
  }
  std::memcpy(slice.data + slice.length * kElementBytes, elements, count * kElementBytes);
  slice.length = needed;
}

// A point whose iteration builds one value of `count` parts. `build(heap, count)` returns the
// value's bytes, whose first, middle and last word make the checksum.
template <StringHeader (*kBuild)(Heap&, uint64_t), uint64_t kPartBytes>
void fill_building(Point& point, uint64_t count) {
  const uint64_t bytes = Heap::bytes_for(count * kPartBytes);
  set_loop(point, {bytes, count}, [=](const Visit& visit) -> Loop::Body {
    return [=, memory = visit.memory](uint64_t first, uint64_t end) {
      uint64_t checksum = 0;
      for (uint64_t iteration = first; iteration < end; ++iteration) {
        Heap heap(memory, bytes);
        const StringHeader built = kBuild(heap, count);
        fence_compiler();
        for (const uint64_t offset : {uint64_t{0}, built.length / 2, built.length - 8}) {
          uint64_t word = 0;
          std::memcpy(&word, built.data + offset, sizeof word);
          checksum += word;
        }
      }
      return checksum;
    };
  });
}

}  // namespace splitline::claims
