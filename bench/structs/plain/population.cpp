#include "bench/structs/plain/population.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

#include "bench/structs/tuned/workload.h"

namespace splitline::structs {
namespace {

using layouts::TypeTree;

// After this many elements the values repeat, which is far beyond what a branch predictor learns.
constexpr uint64_t kDistinctElements = 1 << 18;

alignas(4096) std::array<std::byte, 1 << 16> pointer_targets;

// Only little-endian targets are built, so a number's bytes are the low ones of its bits.
uint64_t seeded_bits(const layouts::Numbers& numbers, uint64_t draw) {
  const TypeTree& type = numbers.first;
  const auto below = [&](uint64_t limit) { return (draw >> 32) * limit >> 32; };
  if (type.kind == TypeTree::Kind::floating) {
    // Eighths, so that sums are exact in any order.
    const double value = 1 + static_cast<double>(below(99 * 8)) / 8;
    return type.size == 8 ? std::bit_cast<uint64_t>(value)
                          : std::bit_cast<uint32_t>(static_cast<float>(value));
  }
  if (type.kind == TypeTree::Kind::pointer)
    return reinterpret_cast<uintptr_t>(pointer_targets.data());
  if (!type.enumerators.empty()) return type.enumerators[below(type.enumerators.size())];
  if (numbers.guarded) return 0;
  return type.kind == TypeTree::Kind::boolean ? below(2) : 1 + below(100);
}

uint64_t read_bits(const std::byte* at, const TypeTree& type) {
  uint64_t bits = 0;
  if (type.bits == 0) std::memcpy(&bits, at, type.size);
  for (uint32_t bit = 0; bit < type.bits; ++bit) {
    const uint32_t place = type.bit_offset + bit;
    bits |= (std::to_integer<uint64_t>(at[place / 8]) >> place % 8 & 1) << bit;
  }
  return bits;
}

// The memory must be zero.
void write_bits(std::byte* at, const TypeTree& type, uint64_t bits) {
  if (type.bits == 0) std::memcpy(at, &bits, type.size);
  for (uint32_t bit = 0; bit < type.bits; ++bit) {
    const uint32_t place = type.bit_offset + bit;
    at[place / 8] |= static_cast<std::byte>((bits >> bit & 1) << place % 8);
  }
}

}  // namespace

// `action` gets a number's offset in the memory, its run, its element, and what tells it from the
// element's other numbers in any layout.
template <typename Action>
void Population::each_number(size_t array, uint64_t elements, const Action& action) const {
  const auto& [part, stride, runs] = arrays_[array];
  for (uint64_t element = 0; element < elements; ++element) {
    for (const layouts::Numbers& run : runs) {
      const bool moves_in_byte = part->spec.fields[run.position].bits != 0;
      for (uint64_t number = 0; number < run.count; ++number) {
        const uint64_t offset = run.first.offset + number * run.first.size;
        const uint64_t bit = 8 * (offset - part->layout.offsets[run.position]) +
                             (moves_in_byte ? 0 : run.first.bit_offset);
        action(placement_.starts[array] + element * stride + offset, run, element,
               uint64_t{part->origins[run.position]} << 32 | bit);
      }
    }
  }
}

Population::Population(const layouts::Candidate& candidate,
                       const std::vector<layouts::FieldPath>& paths,
                       const patterns::Traversal& traversal, patterns::Placement placement,
                       uint64_t seed, bool huge_pages)
    : placement_(std::move(placement)) {
  const auto page_bytes = static_cast<uint64_t>(getpagesize());
  // With a page to spare, for a body that reads a little past an array.
  const uint64_t bytes = layouts::round_up(placement_.bytes, page_bytes) + page_bytes;
  memory_.reset(static_cast<std::byte*>(std::aligned_alloc(page_bytes, bytes)));
  if (!memory_) throw std::bad_alloc();
  madvise(memory(), bytes, huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  const uint64_t distinct = std::min(placement_.count, kDistinctElements);
  if (distinct == placement_.count) std::memset(memory(), 0, bytes);
  for (const patterns::TouchedArray& touched : traversal.arrays) {
    const layouts::Part& part = candidate.parts[touched.part];
    const size_t array = arrays_.size();
    arrays_.push_back({&part, touched.stride, numbers_in(part, paths)});
    std::byte* first = memory() + placement_.starts[array];
    std::memset(first, 0, distinct * touched.stride);
    each_number(array, distinct,
                [&](uint64_t offset, const layouts::Numbers& run, uint64_t element, uint64_t id) {
                  write_bits(memory() + offset, run.first,
                             seeded_bits(run, patterns::scrambled(patterns::scrambled(seed + id) +
                                                                  element)));
                });
    for (uint64_t done = distinct; done < placement_.count; done += distinct)
      std::memcpy(first + done * touched.stride, first,
                  std::min(distinct, placement_.count - done) * touched.stride);
  }
}

Contents Population::contents(uint64_t distance) const {
  Contents contents;
  for (size_t array = 0; array < arrays_.size(); ++array) {
    each_number(array, placement_.count,
                [&](uint64_t offset, const layouts::Numbers& run, uint64_t element, uint64_t id) {
                  const uint64_t bits = read_bits(memory() + distance + offset, run.first);
                  if (run.first.kind != TypeTree::Kind::floating) {
                    contents.integers +=
                        bits * patterns::scrambled(patterns::scrambled(id) + element);
                    return;
                  }
                  const double value = run.first.size == 8
                                           ? std::bit_cast<double>(bits)
                                           : std::bit_cast<float>(static_cast<uint32_t>(bits));
                  contents.reals[id] += value * static_cast<double>(element + 1);
                });
  }
  return contents;
}

void clear_pointer_targets() { pointer_targets.fill({}); }

}  // namespace splitline::structs
