#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bench/engine/arena.h"
#include "bench/engine/planner.h"
#include "bench/engine/sampler.h"

namespace splitline {

enum class Engine { Paired, Google };

struct RunnerOptions {
  Effort effort = Effort::Default;
  uint64_t seed = 1;
  Engine engine = Engine::Paired;
  std::vector<std::string> google_flags;
  std::vector<std::string> counters;  // beyond the usual ones
};

// Asked between visits, with the share of the plan that is done. Returns false to stop.
using Proceed = std::function<bool(double done)>;

// Measures one plan after another on the calling thread, which must be pinned to `machine.cpu`. It
// keeps the memory, the probes and the counters, so only the first plan pays for them.
class Runner {
 public:
  Runner(Machine machine, RunnerOptions options);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Maps and touches the plan's memory. `measure` does it too, unless it is done already.
  void reserve(Plan& plan);

  // Adds the plan's points, findings, layouts and skipped points to `result`, and notes in its
  // context how they were measured. Each call draws other places and another order.
  void measure(Plan plan, Result& result, const Proceed& proceed = [](double) { return true; });

 private:
  void start_probes();
  bool sample(const Plan& plan, std::vector<Measurand>& measurands, const Proceed& proceed);
  void note_instruments(Context& context);

  Machine machine_;
  RunnerOptions options_;
  std::unique_ptr<Counters> counters_;
  Arena arena_;
  TimerQuality timer_;
  double mhz_ = 0;
  std::optional<Stopwatch> stopwatch_;
  uint64_t plans_measured_ = 0;
};

}  // namespace splitline
