#pragma once

#include <optional>

#include "bench/counters/counters.h"
#include "bench/measure/clock.h"
#include "bench/measure/hidden_sibling.h"
#include "bench/measure/power_up.h"
#include "bench/measure/subject.h"

namespace splitline {

// Takes one sample: warms up, times N and 2N iterations, and cancels the overhead.
class Stopwatch {
 public:
  // `counters` may be null. `patience` multiplies the length of every timed run.
  Stopwatch(Clock& clock, const TimerQuality& timer, Counters* counters, double patience = 1);

  // Counts the round's group of events, or with further passes every group. Nothing where no
  // attempt gave a positive difference.
  std::optional<Sample> take(Subject& subject, Workload& workload, int round,
                             bool every_group = false);

  // Brings the cores, the caches and the predictors to the state of an endless run. `take` does it.
  void warm_up(Subject& subject, Workload& workload);

  // From now on a sample is tried again if another hardware thread shared the core during it.
  void watch_for_sibling(double slowest_no_op_alone = kUnknownPace);
  [[nodiscard]] bool crowded(const Sample& sample) const;

  // How long N iterations of this subject should last.
  [[nodiscard]] double run_ns(const Subject& subject) const;

  // The length of a cycle now, from the clock probe.
  double probe_cycle_ns();

  // 1 where nothing is counted.
  [[nodiscard]] int counter_groups() const;

 private:
  struct Attempt {
    double net_ns = 0;  // of N iterations, without the overhead
    double once_ns = 0;
    double twice_ns = 0;
    double cycle_ns = 0;  // 0 where cycles are counted
    double no_op_cycles = 0;
    double doubt = 0;  // over 1: the runs or the probes disagree more than they may
    std::optional<std::array<double, kLargestCounterGroup>> counts;  // net, like the time
  };

  double time(Workload& workload, uint64_t iterations);
  double time_probe(uint64_t iterations);
  void measure_overhead();
  void wait_for_whole_cores(Workload& team);
  double time_no_op();
  void probe_width(Workload& workload);

  Attempt attempt(const Subject& subject, Workload& workload);
  Attempt best_attempt(Subject& subject, Workload& workload);
  [[nodiscard]] bool counts_cycles() const { return cycles_index_.has_value(); }
  void select(size_t group);

  Clock& clock_;
  TimerQuality timer_;
  Counters* counters_;
  double patience_;
  size_t group_ = 0;
  std::optional<size_t> cycles_index_;  // in the selected group
  uint64_t probe_iterations_ = 16;
  double probe_overhead_ns_ = 0;
  int64_t overhead_valid_until_ = 0;
  PowerUp power_up_;
  std::optional<BestPace> no_ops_;  // while watching for a sibling
  bool was_crowded_ = false;
  int64_t created_at_ = clock_.now_ns();
  int64_t waited_for_cores_ns_ = 0;
  double last_no_op_ns_ = 0;
  double last_cycle_ns_ = 0;
  int64_t last_probe_at_ = 0;
};

}  // namespace splitline
