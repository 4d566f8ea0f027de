#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace splitline {

// Every limit and wait of the sampler. The values are those of a default run.
struct SamplingPolicy {
  using Duration = std::chrono::nanoseconds;
  using Micros = std::chrono::microseconds;
  using Millis = std::chrono::milliseconds;

  // Rounds
  int rounds = 6;              // for every point
  int most_extra_rounds = 90;  // for a comparison; a third of it for a point alone
  // Extra rounds may take this share of the first rounds' time, or `least_extra_time` if more.
  double extra_share = 0.35;
  Duration least_extra_time = Millis(600);
  // The first rounds start this far apart, so that one burst of noise cannot hold a tiny run.
  Duration round_spacing = Millis(16);
  // Like points stay together for this long: each change of kind costs a warm-up.
  Duration stretch = Millis(300);
  // The widest relative half-width of a point that is not noisy, by its unit.
  double stable_width_cycles = 0.02;
  double stable_width_ns = 0.10;
  // A ratio of nanoseconds gets more rounds while it is wider than this.
  double wanted_ratio_width_ns = 0.05;

  // The length of N iterations
  Duration run_at_one_place{2500};
  Duration run_over_array = Micros(12);  // an array's cost varies along its length
  Duration least_run_beyond_core = Micros(40);
  Duration most_run_beyond_core = Micros(200);
  double run_scale = 1;  // multiplies all of these, and the probes
  int least_timer_steps = 100;
  int least_timer_reads = 50;

  // Turns
  int slices_per_round = 4;
  Duration run_in_turns = Micros(25);
  size_t points_per_batch = 8;
  // The share of its reads that may miss the cache only because a point shares its fill.
  double most_lost_hits = 0.08;

  // Attempts
  int attempts = 4;  // beyond the core, twice as many under SMT contention
  // How far 2N may be from twice N before an interrupt is the likelier cause.
  double linearity_at_one_place = 0.015;
  double linearity_over_array = 0.04;
  double linearity_beyond_core = 0.15;
  double clock_change = 0.01;  // between the probes before and after
  Duration probe_stays_valid = Micros(15);

  // Warm-up
  int least_passes = 3;
  int most_passes = 10;
  double settled_pass_gain = 0.02;  // a pass that gains less on the two before it is the last
  double warm_pass_margin = 1.1;    // so is one this close to the point's last settled pass
  double load_store_margin = 1.04;  // over the best time
  Duration load_store_wait = Millis(5);
  Duration load_store_stays_valid = Micros(100);
  Duration vectors_stay_awake = Micros(200);
  Duration outer_cache_stays_awake = Millis(5);
  double team_clock_margin = 1.02;
  Duration team_clock_wait = Millis(50);
  Duration team_stays_awake = Micros(300);

  // Other load
  Duration load_window = Millis(200);  // /proc/stat is coarse
  double busy_share = 0.25;            // of a CPU; half of it counts on our own
  // A busy SMT sibling takes a quarter to a half of the width; the probe varies by a few percent.
  double smt_margin = 1.12;
  int smt_free_readings = 16;
  Duration smt_wait = Millis(200);
  double smt_wait_share = 1.0 / 12;  // of the run
};

// What the sampler must know of a core beyond its caches. The defaults are neutral.
struct CpuTraits {
  std::string name;  // of the row; empty where none matches
  // Whether loads and stores are throttled after light work. Where that is unknown, it is tested.
  std::optional<bool> throttles_loads_and_stores;
  // How long the cache beyond L2 needs to reach its speed, if it was just in use and if not.
  std::chrono::nanoseconds outer_cache_warm_up{0};
  std::chrono::nanoseconds outer_cache_wake_up{0};
  // An array that is larger than the last-level cache is as fast after one pass as after many.
  bool memory_settles_in_one_pass = false;
  std::chrono::nanoseconds vector_wake_up = std::chrono::microseconds(50);
  // The most cycles that a no-op takes without SMT contention. With it, even a sibling that never
  // rests is noticed.
  std::optional<double> slowest_no_op;
  bool wide_vectors_lower_clock = false;
  bool predicts_pointer_chains = false;
};

// Why a sample is set aside.
enum class Disturbance {
  Preempted,
  StealTime,
  CpuQuota,
  BusySibling,
  SmtContention,  // from the host's other work, which only the probes see
  BusyTeamCpu,
  SharedCache,
};
inline constexpr std::array<std::string_view, 7> kDisturbanceNames{
    "preempted",      "steal_time",    "cpu_quota",   "busy_sibling",
    "smt_contention", "busy_team_cpu", "shared_cache"};

// Why an attempt is made again within a visit.
enum class Retry { Interrupt, ClockChange, CounterRead, SmtContention };
inline constexpr std::array<std::string_view, 4> kRetryNames{"interrupt", "clock_change",
                                                             "counter_read", "smt_contention"};

// What the sampler waits for.
enum class Wait { RoundSpacing, LoadStoreUnits, VectorUnits, OuterCache, TeamClock, SmtContention };
inline constexpr std::array<std::string_view, 6> kWaitNames{"round_spacing", "load_store_units",
                                                            "vector_units",  "outer_cache",
                                                            "team_clock",    "smt_contention"};

// Each array is indexed by its enum.
struct SamplingTotals {
  uint64_t samples = 0;
  std::array<uint64_t, kDisturbanceNames.size()> set_aside{};
  std::array<uint64_t, kRetryNames.size()> retries{};
  std::array<std::chrono::nanoseconds, kWaitNames.size()> waited{};
  std::chrono::nanoseconds steal_time{0};  // of the measuring CPU

  void add(Disturbance reason) { ++set_aside.at(static_cast<size_t>(reason)); }
  void add(Retry reason) { ++retries.at(static_cast<size_t>(reason)); }
  void add(Wait reason, std::chrono::nanoseconds time) {
    waited.at(static_cast<size_t>(reason)) += time;
  }
};

// How a run was sampled.
struct SamplingRecord {
  SamplingPolicy policy;
  CpuTraits cpu;
  SamplingTotals totals;
};

// "9000 samples; set aside: 3 (smt_contention 3); attempts repeated: 0; waited: ..."
std::string to_string(const SamplingTotals& totals);

// The cause of most samples that were set aside, if any was.
std::optional<Disturbance> commonest_disturbance(const SamplingTotals& totals);

}  // namespace splitline
