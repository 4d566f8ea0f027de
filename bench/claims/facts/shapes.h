#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

// The structs that the experiments time and whose sizes the criteria quote.
namespace splitline::claims {

struct NoAddedField {
  uint64_t value;
  uint8_t flag;
};

struct FieldInPadding {
  uint64_t value;
  uint8_t flag;
  uint32_t added;
};

struct FieldPastEnd {
  uint64_t value;
  uint8_t flag;
  uint64_t added;
};

struct StringHeader {
  const std::byte* data;
  uint64_t length;
};

struct SliceHeader {
  std::byte* data;
  uint64_t length;
  uint64_t capacity;
};

inline constexpr size_t kBucketSlots = 8;

// A bucket of Go's map before Go 1.24, with int64 keys.
template <typename Value>
struct ApartBucket {
  std::array<uint8_t, kBucketSlots> tags;  // 0 for an empty slot
  std::array<uint64_t, kBucketSlots> keys;
  std::array<Value, kBucketSlots> values;
  ApartBucket* overflow;

  uint64_t& key(size_t slot) { return keys[slot]; }
  Value& value(size_t slot) { return values[slot]; }
};

template <typename Value>
struct PairsBucket {
  struct Pair {
    uint64_t key;
    Value value;
  };
  std::array<uint8_t, kBucketSlots> tags;
  std::array<Pair, kBucketSlots> pairs;
  PairsBucket* overflow;

  uint64_t& key(size_t slot) { return pairs[slot].key; }
  Value& value(size_t slot) { return pairs[slot].value; }
};

// The same five fields, with 16 bytes of padding and with none.
struct PaddedRecord {
  uint8_t a;
  uint64_t b;
  uint16_t c;
  uint32_t d;
  uint8_t e;
};

struct DenseRecord {
  uint64_t b;
  uint32_t d;
  uint16_t c;
  uint8_t a;
  uint8_t e;
};

template <typename Record>
void set_fields(Record& record, uint64_t number) {
  record.a = static_cast<uint8_t>(number);
  record.b = number;
  record.c = static_cast<uint16_t>(number);
  record.d = static_cast<uint32_t>(number);
  record.e = static_cast<uint8_t>(number);
}

template <typename Record>
[[gnu::always_inline]] inline bool same_fields(const Record& x, const Record& y) {
  return x.a == y.a && x.b == y.b && x.c == y.c && x.d == y.d && x.e == y.e;
}

// By words, since some compilers would call memcmp for these few bytes.
template <typename Record>
[[gnu::always_inline]] inline bool same_bytes(const Record& x, const Record& y) {
  const auto word = [](const Record& record, size_t offset) {
    uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const std::byte*>(&record) + offset, sizeof bits);
    return bits;
  };
#pragma GCC unroll 8
  for (size_t offset = 0; offset < sizeof(Record); offset += sizeof(uint64_t)) {
    if (word(x, offset) != word(y, offset)) return false;
  }
  return true;
}

}  // namespace splitline::claims
