#include "bench/engine/cpu_traits.h"

#include <vector>

namespace splitline {
namespace {

using namespace std::chrono_literals;

struct TraitsRow {
  std::vector<std::string_view> id_prefixes;
  CpuTraits traits;
};

// The first match wins. A time or a limit is here only for the models on which it was measured.
const std::vector<TraitsRow> kTraitsRows{
    // After 40 ms with few loads and stores it issues them up to 1.6 times as slowly, and lifts
    // that limit over 2 to 3 ms of heavy use.
    {{"AuthenticAMD-25-1-"},
     {.name = "Zen 3 (Milan)",
      .throttles_loads_and_stores = true,
      .outer_cache_warm_up = 500us,
      .outer_cache_wake_up = 3ms,
      .memory_settles_in_one_pass = true,
      .vector_wake_up = 0us,
      .slowest_no_op = 0.18}},
    {{"AuthenticAMD-26-2-"},
     {.name = "Zen 5 (Turin)",
      .throttles_loads_and_stores = false,
      .outer_cache_wake_up = 1ms,
      .vector_wake_up = 0us,
      .slowest_no_op = 0.16}},
    // Published, not measured here: 512-bit instructions lower the clock by a tenth or more.
    {{"GenuineIntel-6-55-"}, {.name = "Skylake-SP", .wide_vectors_lower_clock = true}},
    // Published, not measured here: Arm's Correlated Miss Caching replays a sequence of misses.
    {{"0x41:0xd49", "0x6d:0xd49", "0x41:0xd4f", "0x41:0xd84"},
     {.name = "Neoverse N2, V2 or V3", .predicts_pointer_chains = true}},
};

}  // namespace

CpuTraits traits_of(const Machine& machine) {
  for (const TraitsRow& row : kTraitsRows) {
    for (const std::string_view prefix : row.id_prefixes) {
      if (machine.cpu_id.starts_with(prefix)) return row.traits;
    }
  }
  return {};
}

}  // namespace splitline
