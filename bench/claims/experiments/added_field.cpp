// A field added to a struct: in its padding, or past its end.

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {
namespace {

template <typename Element>
[[gnu::always_inline]] inline void write_fields(Element& element, uint64_t number) {
  element.value = number;
  element.flag = static_cast<uint8_t>(number);
  if constexpr (requires { element.added; }) {
    element.added = static_cast<decltype(element.added)>(number);
  }
}

template <typename Element, bool kWrites>
void fill_added_field(Point& point, uint64_t count) {
  set_loop(point, {count * sizeof(Element), kBlock, count / kBlock}, [count](Visit visit) {
    auto* elements = take_array<Element>(visit.memory, count);
    for (uint64_t i = 0; i < count; ++i) write_fields(elements[i], i);
    return sum_over(count, [elements](uint64_t i) -> uint64_t {
      if constexpr (!kWrites) return elements[i].value;
      write_fields(elements[i], i);
      return 0;
    });
  });
}

template <bool kWrites>
Sweep added_field_sweep(const Series& series, const std::string& doing) {
  return {.series = series,
          .least = kBlock,
          .most = uint64_t{1} << 26,
          .forms = {{"none", fill_added_field<NoAddedField, kWrites>},
                    {"in_padding", fill_added_field<FieldInPadding, kWrites>,
                     doing + " structs with a new field in their padding"},
                    {"past_end", fill_added_field<FieldPastEnd, kWrites>,
                     doing + " structs that a new field has grown from 16 to 24 bytes"}}};
}

}  // namespace

Sweep added_field_scan_sweep() { return added_field_sweep<false>(kAddedFieldScan, "Scanning"); }
Sweep added_field_write_sweep() { return added_field_sweep<true>(kAddedFieldWrite, "Writing"); }

}  // namespace splitline::claims
