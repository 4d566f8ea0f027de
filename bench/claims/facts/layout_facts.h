#pragma once

#include <cstdint>
#include <vector>

namespace splitline::claims {

struct ShrinkingStruct {
  uint64_t declared = 0;
  uint64_t reordered = 0;

  bool operator==(const ShrinkingStruct&) const = default;
};

struct Alignment {
  uint64_t size = 0;  // of a field, or of a struct's longest field
  uint64_t align = 0;
};

// What the layout model gives for Go with one size of word.
struct GoSizes {
  uint64_t word = 0;
  ShrinkingStruct wasteful;  // {bool, int64, bool}
  ShrinkingStruct request;   // {string, bool, string, bool, int32}

  std::vector<Alignment> numbers;  // each integer and floating-point type
  Alignment array;                 // [3]int16
  Alignment complex;               // complex64
  Alignment long_field;            // the struct {[16]byte, int8}

  uint64_t empty = 0;          // struct{}
  uint64_t without_empty = 0;  // {int64}
  uint64_t empty_first = 0;    // {struct{}, int64}
  uint64_t empty_last = 0;     // {int64, struct{}}
};

// What the C++ compiler that built this program gives.
struct HostSizes {
  uint64_t wasteful = 0;
  uint64_t wasteful_reordered = 0;
  uint64_t wasteful_packed = 0;
  uint64_t request = 0;
  uint64_t request_reordered = 0;
  uint64_t without_empty = 0;
  uint64_t empty_member = 0;
  uint64_t empty_overlapped = 0;  // [[no_unique_address]]
};

// Buckets of eight int64 keys on a 64-bit target.
struct BucketSizes {
  uint64_t narrow_apart = 0;  // int8 values
  uint64_t narrow_pairs = 0;
  uint64_t wide_apart = 0;  // int64 values
  uint64_t wide_pairs = 0;
  uint64_t set = 0;  // struct{} values
};

struct DumpedByte {
  uint8_t value = 0;
  bool padding = false;
};

// What this program saw when it built values over memory that held other bytes.
struct DirtyMemory {
  std::vector<DumpedByte> assigned;  // {bool, int64, bool}, set field by field
  std::vector<DumpedByte> cleared;   // the same, cleared first
  bool padded_bytes_equal = false;   // of two equal values, each over its own old bytes
  bool dense_bytes_equal = false;
};

// All that the rules need and no clock gives. A plain value, so that tests can make one up.
struct LayoutFacts {
  GoSizes go64;
  GoSizes go32;
  HostSizes host;
  BucketSizes buckets;
  DirtyMemory dirty;
};

LayoutFacts gather_layout_facts();

}  // namespace splitline::claims
