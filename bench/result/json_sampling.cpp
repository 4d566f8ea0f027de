#include "bench/result/json_sampling.h"

namespace splitline {
namespace {

Json policy_json(const SamplingPolicy& policy) {
  return {{"rounds", policy.rounds},
          {"most_extra_rounds", policy.most_extra_rounds},
          {"extra_share", policy.extra_share},
          {"least_extra_time_ns", policy.least_extra_time.count()},
          {"round_spacing_ns", policy.round_spacing.count()},
          {"stretch_ns", policy.stretch.count()},
          {"stable_width_cycles", policy.stable_width_cycles},
          {"stable_width_ns", policy.stable_width_ns},
          {"wanted_ratio_width_ns", policy.wanted_ratio_width_ns},
          {"run_at_one_place_ns", policy.run_at_one_place.count()},
          {"run_over_array_ns", policy.run_over_array.count()},
          {"least_run_beyond_core_ns", policy.least_run_beyond_core.count()},
          {"most_run_beyond_core_ns", policy.most_run_beyond_core.count()},
          {"run_scale", policy.run_scale},
          {"least_timer_steps", policy.least_timer_steps},
          {"least_timer_reads", policy.least_timer_reads},
          {"slices_per_round", policy.slices_per_round},
          {"run_in_turns_ns", policy.run_in_turns.count()},
          {"points_per_batch", policy.points_per_batch},
          {"most_lost_hits", policy.most_lost_hits},
          {"attempts", policy.attempts},
          {"linearity_at_one_place", policy.linearity_at_one_place},
          {"linearity_over_array", policy.linearity_over_array},
          {"linearity_beyond_core", policy.linearity_beyond_core},
          {"clock_change", policy.clock_change},
          {"probe_stays_valid_ns", policy.probe_stays_valid.count()},
          {"least_passes", policy.least_passes},
          {"most_passes", policy.most_passes},
          {"settled_pass_gain", policy.settled_pass_gain},
          {"warm_pass_margin", policy.warm_pass_margin},
          {"load_store_margin", policy.load_store_margin},
          {"load_store_wait_ns", policy.load_store_wait.count()},
          {"load_store_stays_valid_ns", policy.load_store_stays_valid.count()},
          {"vectors_stay_awake_ns", policy.vectors_stay_awake.count()},
          {"outer_cache_stays_awake_ns", policy.outer_cache_stays_awake.count()},
          {"team_clock_margin", policy.team_clock_margin},
          {"team_clock_wait_ns", policy.team_clock_wait.count()},
          {"team_stays_awake_ns", policy.team_stays_awake.count()},
          {"load_window_ns", policy.load_window.count()},
          {"busy_share", policy.busy_share},
          {"smt_margin", policy.smt_margin},
          {"smt_free_readings", policy.smt_free_readings},
          {"smt_wait_ns", policy.smt_wait.count()},
          {"smt_wait_share", to_six_digits(policy.smt_wait_share)}};
}

Json traits_json(const CpuTraits& cpu) {
  Json traits{{"throttles_loads_and_stores", cpu.throttles_loads_and_stores.value_or(false)},
              {"outer_cache_warm_up_ns", cpu.outer_cache_warm_up.count()},
              {"outer_cache_wake_up_ns", cpu.outer_cache_wake_up.count()},
              {"vector_wake_up_ns", cpu.vector_wake_up.count()},
              {"wide_vectors_lower_clock", cpu.wide_vectors_lower_clock},
              {"memory_settles_in_one_pass", cpu.memory_settles_in_one_pass},
              {"predicts_pointer_chains", cpu.predicts_pointer_chains}};
  put_text(traits, "name", cpu.name);
  if (cpu.slowest_no_op) traits["slowest_no_op_cycles"] = *cpu.slowest_no_op;
  return traits;
}

uint64_t amount_json(uint64_t count) { return count; }
double amount_json(std::chrono::nanoseconds time) {
  return to_six_digits(std::chrono::duration<double>(time).count());
}

template <typename Amount, size_t N>
Json amounts_json(const std::array<Amount, N>& amounts,
                  const std::array<std::string_view, N>& names) {
  Json object;
  for (size_t i = 0; i < N; ++i) object[std::string(names[i])] = amount_json(amounts[i]);
  return object;
}

}  // namespace

Json sampling_json(const SamplingRecord& record) {
  const SamplingTotals& totals = record.totals;
  return {{"policy", policy_json(record.policy)},
          {"cpu", traits_json(record.cpu)},
          {"samples", totals.samples},
          {"set_aside", amounts_json(totals.set_aside, kDisturbanceNames)},
          {"retries", amounts_json(totals.retries, kRetryNames)},
          {"waited_seconds", amounts_json(totals.waited, kWaitNames)},
          {"steal_seconds", amount_json(totals.steal_time)}};
}

}  // namespace splitline
