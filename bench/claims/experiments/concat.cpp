// Building a string from 16-byte pieces: with `+=`, and with a builder.

#include <array>
#include <cstring>

#include "bench/claims/experiments/go_slice.h"
#include "bench/claims/experiments/sweep.h"

namespace splitline::claims {
namespace {

using Piece = std::array<uint64_t, 2>;

StringHeader concatenate(Heap& heap, uint64_t pieces) {
  StringHeader text{heap.allocate(0), 0};
  for (uint64_t i = 0; i < pieces; ++i) {
    const Piece piece{i, i};
    std::byte* joined = heap.allocate(text.length + sizeof piece);
    std::memcpy(joined, text.data, text.length);
    std::memcpy(joined + text.length, &piece, sizeof piece);
    text = {joined, text.length + sizeof piece};
  }
  return text;
}

StringHeader use_builder(Heap& heap, uint64_t pieces) {
  SliceHeader buffer{};
  for (uint64_t i = 0; i < pieces; ++i) {
    const Piece piece{i, i};
    append<1>(heap, buffer, &piece, sizeof piece);
  }
  return {buffer.data, buffer.length};
}

}  // namespace

Sweep concat_sweep() {
  return {.series = kConcat,
          .model_of = "Go's string concatenation",
          .least = 16,
          .most = 16384,
          .forms = {{"plus", fill_building<concatenate, sizeof(Piece)>,
                     "each piece joined with += to a longer string"}},
          .baseline = Sweep::Baseline::SmallestScale};
}

// Its strings are longer: below some kilobytes Go's growth is still slowing from 2x to 1.25x, so
// the bytes copied for each piece have not yet settled.
Sweep builder_sweep() {
  return {.series = kBuilder,
          .model_of = "Go's strings.Builder",
          .least = 16,
          .most = uint64_t{1} << 20,
          .forms = {{"grown", fill_building<use_builder, sizeof(Piece)>,
                     "each piece added to a longer builder"}},
          .baseline = Sweep::Baseline::SmallestScale};
}

}  // namespace splitline::claims
