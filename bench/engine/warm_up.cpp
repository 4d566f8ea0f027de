#include "bench/engine/warm_up.h"

#include <algorithm>
#include <utility>

namespace splitline {
namespace {

constexpr uint64_t kHeavyLead = 8;

}  // namespace

WarmUp::WarmUp(Clock& clock, SamplingRecord& record, double probe_ns)
    : clock_(clock), record_(record), traffic_(record.policy.load_store_margin) {
  repeat_for(clock_, record_.policy.load_store_wait, [&] {
    if (time_probe(&Clock::run_probe) < probe_ns) {
      probe_iterations_ += probe_iterations_ / 4 + 1;
    } else {
      traffic_.record(traffic_cycles(kHeavyLead));
    }
    return true;
  });
  if (!record_.cpu.throttles_loads_and_stores)
    record_.cpu.throttles_loads_and_stores = throttled_after_light_work();
}

double WarmUp::time_probe(void (Clock::*probe)(uint64_t)) const {
  return std::max(time_ns(clock_, [&] { (clock_.*probe)(probe_iterations_); }), 1.0);
}

double WarmUp::traffic_cycles(uint64_t lead) const {
  clock_.run_traffic_probe(lead * probe_iterations_ + 1);
  const double traffic_ns = time_probe(&Clock::run_traffic_probe);
  return traffic_ns / time_probe(&Clock::run_probe);
}

// Noise can only give a needless yes, which costs time and no accuracy.
bool WarmUp::throttled_after_light_work() const {
  constexpr std::chrono::milliseconds kLightWork{50};
  repeat_for(clock_, kLightWork, [&] { return time_probe(&Clock::run_probe) > 0; });
  std::vector<double> readings(9);
  for (double& cycles : readings) cycles = traffic_cycles(0);
  return traffic_.slow(median(std::move(readings)));
}

void WarmUp::load_store_units(Workload& workload) {
  const SamplingPolicy& policy = record_.policy;
  if (clock_.now_ns() < next_traffic_check_at_) return;
  double cycles = 0;
  uint64_t lead = 0;
  const auto waited = repeat_for(clock_, policy.load_store_wait, [&] {
    cycles = workload.worst_core([&] { return traffic_cycles(lead); });
    lead = kHeavyLead;
    return traffic_.slow(cycles);
  });
  record_.totals.add(Wait::LoadStoreUnits, waited);
  traffic_.record(cycles);
  // Where something else slows the probe, waiting is in vain, so it gets a third of the run at
  // most.
  next_traffic_check_at_ =
      clock_.now_ns() +
      std::clamp(2 * waited, policy.load_store_stays_valid, 2 * policy.load_store_wait).count();
}

// Intel cores power down the upper vector lanes after about 670 us, and need up to 30 us to resume.
// A compiled loop may use any width, so it never counts as having kept them awake.
void WarmUp::vector_units(const Point& point, Workload& workload) {
  const bool recent =
      clock_.now_ns() - vectors_used_at_ < record_.policy.vectors_stay_awake.count();
  if (recent && point.vector_bytes > 0 && point.vector_bytes <= vector_bytes_used_) return;
  record_.totals.add(Wait::VectorUnits, repeat_for(clock_, record_.cpu.vector_wake_up, [&] {
                       workload.run(4);
                       return true;
                     }));
}

// A core that has idled runs slower for a while: for a millisecond on Zen 3, and longer under a
// frequency governor. A little core never catches up, which the first wait finds out.
void WarmUp::team(const Measurand& measurand, Workload& workload) {
  const SamplingPolicy& policy = record_.policy;
  TeamState& team = teams_[measurand.point->other_cpus];
  if (clock_.now_ns() - team.used_at < policy.team_stays_awake.count()) return;
  const auto probe = [&] { return time_ns(clock_, [&] { clock_.run_probe(200); }); };
  std::vector<double> lags;
  int as_fast = 0;
  record_.totals.add(
      Wait::TeamClock, repeat_for(clock_, policy.team_clock_wait, [&] {
        const double slowest = workload.worst_core(probe);
        lags.push_back(slowest / probe());
        as_fast = lags.back() <= policy.team_clock_margin * team.usual_lag ? as_fast + 1 : 0;
        return as_fast < 2;
      }));
  if (as_fast == 2)
    team.usual_lag = std::clamp(std::max(lags.back(), lags[lags.size() - 2]), 1.0, team.usual_lag);
  if (as_fast < 2 && lags.size() >= kFewestSamples)
    team.usual_lag = std::max(median(std::move(lags)), 1.0);
}

void WarmUp::core(const Measurand& measurand, Workload& workload, bool contended) {
  // A point in memory warms up for long enough to get the throughput that it needs.
  if (record_.cpu.throttles_loads_and_stores == true && !measurand.in_memory() &&
      !measurand.uses_sibling && !contended) {
    load_store_units(workload);
  }
  if (measurand.point->wide_vectors) vector_units(*measurand.point, workload);
}

// A cache that resists scans adopts a working set over several passes, each faster than the one
// before. How many depends on what it held. A pass that is as quick as the one that ended the
// point's last full warm-up shows that it held this working set already.
void WarmUp::data(Measurand& measurand, Workload& workload) {
  const SamplingPolicy& policy = record_.policy;
  if (measurand.turns == Turns::OnSharedFill) return;
  const bool settles_at_once = measurand.far_beyond_caches ||
                               (measurand.in_memory() && record_.cpu.memory_settles_in_one_pass);
  if (!measurand.point->warms_by_passes || settles_at_once) return workload.warm();
  double earlier_ns = 0;
  double last_ns = 0;
  double total_ns = 0;
  for (int pass = 1; pass <= policy.most_passes; ++pass) {
    const double pass_ns = time_ns(clock_, [&] { workload.warm(); });
    const bool settled = pass >= policy.least_passes - (measurand.in_memory() ? 1 : 0) &&
                         pass_ns > (1 - policy.settled_pass_gain) * std::max(earlier_ns, last_ns);
    // After a slow first pass, the cache is known to be adopting it, so the match must be close.
    // A cache cannot adopt what is larger than itself, and such passes differ mostly by noise.
    const bool adopting = total_ns >= ns_of(policy.least_run_beyond_core) && !measurand.in_memory();
    const double margin = adopting ? 1 + policy.settled_pass_gain : policy.warm_pass_margin;
    const bool as_before = pass_ns < margin * measurand.warm_pass_ns;
    earlier_ns = std::exchange(last_ns, pass_ns);
    total_ns += pass_ns;
    // Short passes are cheap, and too short to time well.
    if (total_ns < ns_of(policy.least_run_beyond_core)) continue;
    if (as_before) return;
    if (settled) break;
  }
  measurand.warm_pass_ns = last_ns;
}

void WarmUp::outer_cache(const Measurand& measurand, Workload& workload, int64_t warming_since) {
  if (!measurand.in_outer_cache) return;
  const bool awake =
      warming_since - outer_cache_used_at_ < record_.policy.outer_cache_stays_awake.count();
  // Points that take turns keep it busy between them.
  if (awake && measurand.turns != Turns::None) return;
  const auto needed = awake ? record_.cpu.outer_cache_warm_up : record_.cpu.outer_cache_wake_up;
  const std::chrono::nanoseconds warmed(clock_.now_ns() - warming_since);
  record_.totals.add(Wait::OuterCache, repeat_for(clock_, needed - warmed, [&] {
                       workload.run(measurand.iterations);
                       return true;
                     }));
}

void WarmUp::note_use(const Measurand& measurand) {
  const int64_t now = clock_.now_ns();
  if (measurand.point->wide_vectors) {
    vectors_used_at_ = now;
    vector_bytes_used_ = measurand.point->vector_bytes;
  }
  if (measurand.in_outer_cache) outer_cache_used_at_ = now;
  if (measurand.threads() > 1) teams_[measurand.point->other_cpus].used_at = now;
}

}  // namespace splitline
