#include "bench/kernels/catalog.h"

#include <algorithm>

// The assembler's table, ended by a row of zeros.
extern "C" const splitline::kernels::Entry splitline_kernel_rows[];

namespace splitline::kernels {

static_assert(sizeof(Entry) == 32 && offsetof(KernelArgs, cursor) == 32, "see table.inc");

// ARM64's only non-temporal store is of two registers.
#ifdef __aarch64__
constexpr bool kMovesPairs = true;
#else
constexpr bool kMovesPairs = false;
#endif

std::vector<Entry> available(const Isa& isa) {
  std::vector<Entry> entries;
  for (const Entry* row = splitline_kernel_rows; row->run != nullptr; ++row) {
    Entry entry = *row;
    bool runs = true;
    if (entry.kind == Kind::Sve) {
      entry.width = isa.sve_bytes;
      runs = isa.sve_bytes > 0;
    } else if (entry.kind == Kind::Lse) {
      runs = isa.lse;
    } else {
      const unsigned registers = kMovesPairs && entry.kind != Kind::Plain ? 2 : 1;
      runs = std::max(entry.width, entry.load_width) <= registers * isa.vector_bytes;
    }
    if (runs) entries.push_back(entry);
  }
  return entries;
}

const Entry* find(const std::vector<Entry>& entries, Family family, uint64_t width, Kind kind,
                  uint64_t load_width) {
  const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
    return entry.family == family && entry.width == width && entry.kind == kind &&
           entry.load_width == load_width;
  });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace splitline::kernels
