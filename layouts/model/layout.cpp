#include "layouts/model/layout.h"

#include "layouts/model/cursor.h"

namespace splitline::layouts {

Layout lay_out(const StructSpec& spec) {
  Layout layout;
  uint64_t covered = spec.start;
  const auto cover = [&](uint64_t begin, uint64_t end) {
    if (begin == end) return;
    if (begin > covered) layout.holes.push_back({covered, begin - covered});
    covered = std::max(covered, end);
  };
  Cursor cursor(spec);
  for (const Field& field : spec.fields) {
    const uint64_t bit = cursor.place(field);
    layout.offsets.push_back(bit / 8);
    layout.bit_offsets.push_back(bit % 8);
    cover(bit / 8, (bit + bits_taken(field) + 7) / 8);
  }
  const Extent whole = cursor.finish(&layout.virtual_base_offsets);
  for (size_t i = 0; i < spec.virtual_bases.size(); ++i) {
    const uint64_t offset = layout.virtual_base_offsets[i];
    cover(offset, offset + spec.virtual_bases[i].size);
  }
  layout.size = whole.size;
  layout.align = whole.align;
  layout.tail_padding = whole.size - covered;
  return layout;
}

Layout lay_out_narrow(const StructSpec& spec) {
  StructSpec narrow{.pads_empty_tail = spec.pads_empty_tail};
  for (const Field& field : spec.fields) {
    narrow.fields.push_back({.size = field.narrow.size, .align = field.narrow.align});
  }
  return lay_out(narrow);
}

StructSpec in_order(const StructSpec& spec, const std::vector<size_t>& order) {
  StructSpec ordered = spec;
  ordered.fields.clear();
  for (const size_t index : order) ordered.fields.push_back(spec.fields.at(index));
  return ordered;
}

}  // namespace splitline::layouts
