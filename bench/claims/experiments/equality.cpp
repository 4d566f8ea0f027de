// Comparing equal structs: field by field, as Go must where there is padding, and by their bytes.

#include <cstring>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"
#include "bench/claims/facts/shapes.h"

namespace splitline::claims {
namespace {

template <typename Record, bool kByBytes>
void fill_equality(Point& point, uint64_t count) {
  const uint64_t bytes = 2 * count * sizeof(Record);
  set_loop(point, {bytes, kBlock, count / kBlock}, [count, bytes](Visit visit) {
    auto* pairs = take_array<std::array<Record, 2>>(visit.memory, count);
    // Equal padding too, so that every form compares to the end.
    std::memset(static_cast<void*>(pairs), 0, bytes);
    for (uint64_t i = 0; i < count; ++i) {
      for (Record& record : pairs[i]) set_fields(record, i);
    }
    return sum_over(count, [pairs](uint64_t i) -> uint64_t {
      const auto& [x, y] = pairs[i];
      if (!(kByBytes ? same_bytes(x, y) : same_fields(x, y))) __builtin_trap();
      return 1;
    });
  });
}

}  // namespace

Sweep equality_sweep() {
  return {.series = kEquality,
          .model_of = "Go's == on structs",
          .least = kBlock,
          .most = uint64_t{1} << 24,
          .forms = {{"padded_fields", fill_equality<PaddedRecord, false>},
                    {"padded_bytes", fill_equality<PaddedRecord, true>,
                     "comparing a padded struct's bytes, not its fields"},
                    {"dense_bytes", fill_equality<DenseRecord, true>,
                     "comparing a dense struct's bytes, not a padded one's fields"}}};
}

}  // namespace splitline::claims
