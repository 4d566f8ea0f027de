#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace splitline::layouts {

// A run of equal numbers inside a field: what a loop reads when it reads the field.
struct Leaf {
  uint64_t offset = 0;  // from the start of the field
  uint32_t size = 0;    // 1, 2, 4 or 8
  bool floating = false;
  uint64_t count = 1;
};

struct Field {
  std::string name;
  std::string type;  // as the source language spells it; for people only
  uint64_t size = 0;
  uint64_t align = 1;
  std::vector<Leaf> leaves;
};

// A struct as declared, before any offset is known.
struct StructSpec {
  std::string name;
  std::vector<Field> fields;
  uint64_t pack = 0;       // `#pragma pack`; 0 for none
  uint64_t min_align = 1;  // `alignas` on the struct
};

struct Hole {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Layout {
  uint64_t size = 0;
  uint64_t align = 1;
  std::vector<uint64_t> offsets;  // one for each field
  std::vector<Hole> holes;        // between fields
  uint64_t tail_padding = 0;
};

Layout lay_out(const StructSpec& spec);

// The smallest safe order, as indices into `spec.fields`.
std::vector<size_t> smallest_safe_order(const StructSpec& spec);

StructSpec in_order(const StructSpec& spec, const std::vector<size_t>& order);

}  // namespace splitline::layouts
