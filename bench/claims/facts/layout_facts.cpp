#include "bench/claims/facts/layout_facts.h"

#include <array>
#include <cstddef>
#include <cstring>

#include "bench/claims/facts/go_layout.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {
namespace {

ShrinkingStruct shrinking(const GoStruct& fields, Word word) {
  const layouts::StructSpec spec = go_spec(fields, word);
  return {layouts::lay_out(spec).size,
          layouts::lay_out(layouts::in_order(spec, layouts::smallest_safe_order(spec))).size};
}

GoSizes go_sizes(Word word) {
  const auto alignment = [word](const char* type) {
    const layouts::Layout layout = go_layout({{"v", type}}, word);
    return Alignment{layout.size, layout.align};
  };
  return {
      .word = static_cast<uint64_t>(word),
      .wasteful = shrinking({{"a", "bool"}, {"b", "int64"}, {"c", "bool"}}, word),
      .request = shrinking(
          {{"a", "string"}, {"b", "bool"}, {"c", "string"}, {"d", "bool"}, {"e", "int32"}}, word),
      .numbers = {alignment("int8"), alignment("int16"), alignment("int32"), alignment("int64"),
                  alignment("float32"), alignment("float64")},
      .array = alignment("[3]int16"),
      .complex = alignment("complex64"),
      .long_field = {alignment("[16]byte").size,
                     go_layout({{"a", "[16]byte"}, {"b", "int8"}}, word).align},
      .empty = go_layout({}, word).size,
      .without_empty = go_layout({{"a", "int64"}}, word).size,
      .empty_first = go_layout({{"z", "struct{}"}, {"a", "int64"}}, word).size,
      .empty_last = go_layout({{"a", "int64"}, {"z", "struct{}"}}, word).size};
}

uint64_t bucket_bytes(const std::string& value, bool pairs) {
  const GoField tags{"tags", "[8]byte"};
  const GoField overflow{"overflow", "uintptr"};
  layouts::StructSpec spec =
      go_spec({tags, {"keys", "[8]int64"}, {"values", "[8]" + value}, overflow}, Word::Bits64);
  if (pairs) {
    const layouts::Layout pair = go_layout({{"key", "int64"}, {"value", value}}, Word::Bits64);
    spec = go_spec({tags, overflow}, Word::Bits64);
    spec.fields.insert(spec.fields.begin() + 1,
                       {"pairs", "[8]pair", kBucketSlots * pair.size, pair.align});
  }
  return layouts::lay_out(spec).size;
}

// A byte stands for each bool, since old bytes need not be valid bools.
struct Wasteful {
  uint8_t a;
  uint64_t b;
  uint8_t c;
};

HostSizes host_sizes() {
  struct Reordered {
    uint64_t b;
    uint8_t a, c;
  };
  struct [[gnu::packed]] Packed {
    uint8_t a;
    uint64_t b;
    uint8_t c;
  };
  struct Request {
    StringHeader a;
    bool b;
    StringHeader c;
    bool d;
    int32_t e;
  };
  struct RequestReordered {
    StringHeader a, c;
    int32_t e;
    bool b, d;
  };
  struct Empty {};
  struct EmptyMember {
    Empty z;
    int64_t a;
  };
  struct EmptyOverlapped {
    [[no_unique_address]] Empty z;
    int64_t a;
  };
  return {sizeof(Wasteful),    sizeof(Reordered),        sizeof(Packed),
          sizeof(Request),     sizeof(RequestReordered), sizeof(int64_t),
          sizeof(EmptyMember), sizeof(EmptyOverlapped)};
}

// Every byte of the value is written before `build` runs, and no object's life starts afterwards,
// so none is indeterminate. The barriers stop the compiler from seeing what the old bytes were.
template <typename T, typename Build>
std::array<uint8_t, sizeof(T)> built_over(uint8_t old_byte, Build build) {
  T value;
  std::memset(&value, old_byte, sizeof value);
  asm volatile("" : "+m"(value));
  build(value);
  asm volatile("" : "+m"(value));
  std::array<uint8_t, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

std::vector<DumpedByte> dump_wasteful(bool clear_first) {
  const auto bytes = built_over<Wasteful>(0xaa, [clear_first](Wasteful& value) {
    if (clear_first) std::memset(&value, 0, sizeof value);
    value.a = 1;
    value.b = 2;
    value.c = 1;
  });
  std::vector<DumpedByte> dump;
  for (size_t at = 0; at < bytes.size(); ++at) {
    const bool in_b = at >= offsetof(Wasteful, b) && at < offsetof(Wasteful, c);
    const bool in_field = in_b || at == offsetof(Wasteful, a) || at == offsetof(Wasteful, c);
    dump.push_back({bytes[at], !in_field});
  }
  return dump;
}

template <typename Record>
bool equal_values_have_equal_bytes() {
  const auto build = [](Record& record) { set_fields(record, 7); };
  return built_over<Record>(0xaa, build) == built_over<Record>(0x55, build);
}

}  // namespace

LayoutFacts gather_layout_facts() {
  return {go_sizes(Word::Bits64),
          go_sizes(Word::Bits32),
          host_sizes(),
          {bucket_bytes("int8", false), bucket_bytes("int8", true), bucket_bytes("int64", false),
           bucket_bytes("int64", true), bucket_bytes("struct{}", false)},
          {dump_wasteful(false), dump_wasteful(true), equal_values_have_equal_bytes<PaddedRecord>(),
           equal_values_have_equal_bytes<DenseRecord>()}};
}

}  // namespace splitline::claims
