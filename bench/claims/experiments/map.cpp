// Looking up keys in a map[int64]int8 whose buckets keep keys and values apart, or in pairs.

#include <cstring>
#include <stdexcept>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {
namespace {

// Go's load factor: 6.5 entries a bucket.
constexpr uint64_t entries_in(uint64_t buckets) { return buckets * 13 / 2; }

// About a fifth of the buckets overflow at that load.
constexpr uint64_t overflow_room(uint64_t buckets) { return buckets / 4 + 16; }

// Holds the keys below `entries_in(count)`, each with its low byte as the value.
template <typename Bucket>
Bucket* build_table(std::byte* memory, uint64_t count) {
  const uint64_t room = count + overflow_room(count);
  auto* buckets = take_array<Bucket>(memory, room);
  std::memset(static_cast<void*>(buckets), 0, room * sizeof(Bucket));
  std::vector<uint8_t> entries(count);
  uint64_t used = count;
  for (uint64_t key = 0; key < entries_in(count); ++key) {
    const uint64_t home = scramble(key) & (count - 1);
    Bucket* bucket = &buckets[home];
    size_t slot = entries[home]++;
    for (; slot >= kBucketSlots; slot -= kBucketSlots) {
      if (bucket->overflow == nullptr) {
        if (used == room) throw std::runtime_error("the map model ran out of overflow buckets");
        bucket->overflow = &buckets[used++];
      }
      bucket = bucket->overflow;
    }
    bucket->tags[slot] = 1;
    bucket->key(slot) = key;
    bucket->value(slot) = static_cast<uint8_t>(key);
  }
  return buckets;
}

// For 8-byte keys Go compares the keys themselves, and reads a tag only on a match.
template <typename Bucket>
SPLITLINE_OUT_OF_LINE uint64_t look_up(Bucket* buckets, uint64_t mask, uint64_t key) {
  for (Bucket* bucket = &buckets[scramble(key) & mask]; bucket; bucket = bucket->overflow) {
#pragma GCC unroll 1
    for (size_t slot = 0; slot < kBucketSlots; ++slot) {
      if (bucket->key(slot) == key && bucket->tags[slot] != 0) return bucket->value(slot);
    }
  }
  return 0;
}

constexpr uint64_t kLookups = 64;

template <typename Bucket>
void fill_map(Point& point, uint64_t count) {
  const uint64_t bytes = (count + overflow_room(count)) * sizeof(Bucket);
  set_loop(point, {bytes, kLookups}, [count](const Visit& visit) -> Loop::Body {
    auto* buckets = build_table<Bucket>(visit.memory, count);
    return [buckets, count, seed = visit.seed](uint64_t first, uint64_t end) {
      uint64_t sum = 0;
      // The keys never repeat their order, so that no predictor learns their slots.
      for (uint64_t i = first * kLookups; i < end * kLookups; ++i) {
        const uint64_t key = ((scramble(seed + i) >> 32) * entries_in(count)) >> 32;
        sum += look_up(buckets, count - 1, key);
      }
      return sum;
    };
  });
}

}  // namespace

Sweep map_sweep() {
  return {.series = kMap,
          .model_of = "Go's map before Go 1.24",
          .least = 16,
          .most = uint64_t{1} << 20,
          .forms = {{"apart", fill_map<ApartBucket<uint8_t>>},
                    {"pairs", fill_map<PairsBucket<uint8_t>>,
                     "a lookup among pairs, not keys and values apart"}}};
}

}  // namespace splitline::claims
