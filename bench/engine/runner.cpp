#include "bench/engine/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "bench/engine/cache_levels.h"
#include "bench/engine/cpu_traits.h"
#include "bench/engine/disagreement.h"
#include "bench/engine/google_engine.h"
#include "bench/engine/slices.h"
#include "bench/engine/summary.h"

namespace splitline {
namespace {

constexpr const char* kTwinName = "noise_floor";

SamplingPolicy policy_for(const RunnerOptions& options) {
  using namespace std::chrono_literals;
  if (options.effort == Effort::Quick) {
    return {.most_extra_rounds = 30,
            .extra_share = 0.1,
            .least_extra_time = 200ms,
            .run_in_turns = 15us};
  }
  if (options.effort == Effort::Thorough) {
    return {.rounds = 15,
            .most_extra_rounds = 210,
            .extra_share = 1,
            .least_extra_time = 10s,
            .round_spacing = 160ms,
            .run_scale = 2};
  }
  return {};
}

// A point compared with a copy of itself shows what this machine's noise alone can do.
void add_twin(std::vector<Point>& points) {
  Point twin =
      *std::find_if(points.begin(), points.end(), [](const Point& point) { return !point.hidden; });
  twin.baseline = std::exchange(twin.name, kTwinName);
  twin.hidden = true;
  points.push_back(std::move(twin));
}

std::vector<Pair> pairs_of(const Plan& plan, std::vector<Measurand>& measurands) {
  std::unordered_map<std::string_view, size_t> wanted;
  constexpr size_t kAbsent = SIZE_MAX;
  for (const Comparison& comparison : plan.comparisons) {
    wanted[comparison.baseline] = wanted[comparison.candidate] = kAbsent;
  }
  for (size_t i = 0; i < plan.points.size(); ++i) {
    if (const auto found = wanted.find(plan.points[i].name); found != wanted.end())
      found->second = i;
  }
  std::vector<Pair> pairs;
  for (const Comparison& comparison : plan.comparisons) {
    const Pair pair{wanted[comparison.baseline], wanted[comparison.candidate]};
    if (pair.first == kAbsent || pair.second == kAbsent) continue;
    pairs.push_back(pair);
    measurands[pair.second].headline |= comparison.headline;
  }
  return pairs;
}

// Points whose memory is not what their name says would be wrong numbers.
void skip_misplaced(Plan& plan, const Arena& arena, Context& context) {
  const auto skip = [&](Pool pool, const std::string& reason) {
    std::erase_if(plan.points, [&](const Point& point) {
      // Without the axis, the point stands for a program's array, which would fare no better.
      const bool misplaced = point.pool == pool && (pool != Pool::HugeUniform ||
                                                    axis_word(point.axes, "pages") == "huge");
      if (misplaced) plan.skipped.push_back({point.name, reason});
      return misplaced;
    });
  };
  for (const Pool pool : {Pool::Huge, Pool::HugeUniform}) {
    if (arena.pool(pool) == nullptr) continue;
    const double share = arena.pool(pool)->huge_share();
    context.huge_page_share = std::min(context.huge_page_share.value_or(1), share);
    if (share < kEnoughHugeShare) {
      skip(pool,
           fmt::format("the kernel gave huge pages for only {:.0f}% of the memory", 100 * share));
    }
  }
  if (const Buffer* remote = arena.pool(Pool::Remote); remote != nullptr && !remote->placed()) {
    skip(Pool::Remote, "the kernel does not let this process choose a NUMA node");
  }
  if (std::all_of(plan.points.begin(), plan.points.end(),
                  [](const Point& point) { return point.hidden; })) {
    throw std::runtime_error("no selected point can run: " + plan.skipped.back().reason + ".");
  }
}

void note_clock_and_noise(const std::vector<Measurand>& measurands, const SamplingPolicy& policy,
                          Context& context) {
  std::vector<double> mhz;
  for (const Measurand& measurand : measurands) {
    if (!measurand.samples.empty())
      mhz.push_back(1000 * measurand.samples[0].cycles / measurand.samples[0].ns);
  }
  if (!mhz.empty()) context.mhz = median(std::move(mhz));
  const Measurand& twin = measurands.back();
  if (twin.has_cost(measurands) && measurands[*twin.baseline].has_cost(measurands)) {
    context.noise_floor = compare(summarise_cost(measurands, *twin.baseline, policy),
                                  summarise_cost(measurands, measurands.size() - 1, policy))
                              .ratio;
  }
}

void add_findings(const Plan& plan, Result& result) {
  for (const Experiment& experiment : plan.experiments) {
    for (const Comparison& comparison : plan.comparisons) {
      if (!comparison.candidate.starts_with(experiment.name + "/")) continue;
      if (auto finding = conclude(comparison, result))
        result.findings.push_back(std::move(*finding));
    }
    if (experiment.explain) experiment.explain(result);
  }
  add_disagreements(result);
}

template <typename T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  if (to.empty()) return to.swap(from);
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

void merge(Result part, Result& whole) {
  whole.context = std::move(part.context);
  move_to_end(part.points, whole.points);
  move_to_end(part.references, whole.references);
  move_to_end(part.findings, whole.findings);
  move_to_end(part.advice, whole.advice);
  for (const auto& [level, drift] : part.drifts) {
    whole.drifts[level] = std::max(whole.drifts[level], drift);
  }
}

}  // namespace

Runner::Runner(Machine machine, RunnerOptions options)
    : machine_(std::move(machine)),
      options_(std::move(options)),
      counters_(open_counters(machine_, options_.counters)) {}

// After the memory is touched, by when the core has reached its speed.
void Runner::start_probes() {
  const ChainCheck chains = check_chains();
  mhz_ = chains.mhz;
  if (machine_.emulator.empty()) machine_.emulator = chains.emulator_sign();
  timer_ = measure_timer(system_clock());
  stopwatch_.emplace(system_clock(), timer_,
                     options_.engine == Engine::Paired ? counters_.get() : nullptr,
                     policy_for(options_), traits_of(machine_));
  if (may_meet_smt_contention(machine_)) stopwatch_->probes().watch_for_sibling();
}

bool Runner::sample(const Plan& plan, std::vector<Measurand>& measurands, const Proceed& proceed) {
  constexpr uint64_t kFarApart = 0x9e3779b97f4a7c15;
  const uint64_t seed = options_.seed + kFarApart * plans_measured_++;
  LoadWatch watch(machine_);
  const Surroundings surroundings{
      [&](const Point& point, uint64_t draw) { return arena_.visit(point, draw); },
      [&] { return watch.lap(); }, proceed, machine_.last_cache_bytes(),
      [&](const Point& window, uint64_t draw) { return arena_.next_window(window, draw); }};
  if (options_.engine == Engine::Google) {
    return sample_with_google(measurands, options_.google_flags, seed, *stopwatch_, surroundings);
  }
  return sample_in_rounds(measurands, pairs_of(plan, measurands), seed, system_clock(), *stopwatch_,
                          surroundings);
}

void Runner::note_instruments(Context& context) {
  if (options_.engine == Engine::Paired) context.sampling = stopwatch_->record();
  context.machine.emulator = machine_.emulator;
  context.mhz = mhz_;
  context.timer_step_ns = timer_.step_ns;
  context.timer_cost_ns = timer_.cost_ns;
  context.counters = counters_->statuses();
  for (CounterStatus& counter : context.counters) {
    if (options_.engine == Engine::Google && counter.status == "counted")
      counter = {counter.name, "unavailable", "this engine only times"};
  }
}

void Runner::reserve(Plan& plan) {
  if (options_.engine == Engine::Paired) {
    for (Point& point : plan.points) ask_for_one_lap(point, machine_);
  }
  arena_.reserve(plan.points, machine_);
}

void Runner::measure(Plan plan, Result& result, const Proceed& proceed) {
  // The experiments explain this plan's points, and none of an earlier one.
  Result part{result.context};
  Context& context = part.context;
  reserve(plan);
  skip_misplaced(plan, arena_, context);
  add_twin(plan.points);
  std::vector<Measurand> measurands = make_measurands(plan.points, machine_);
  if (!stopwatch_) start_probes();
  context.complete &= sample(plan, measurands, proceed);

  note_instruments(context);
  const SamplingPolicy& policy = stopwatch_->record().policy;
  summarise(measurands, part, policy);
  if (follow_latency_curve(part)) {
    remodel(measurands, context.machine);
    summarise(measurands, part, policy);
  }
  note_clock_and_noise(measurands, policy, context);
  for (const Measurand& measurand : measurands) {
    if (context.complete && !measurand.point->hidden && !measurand.has_cost(measurands)) {
      plan.skipped.push_back({measurand.point->name, "no attempt to time it gave a usable sample"});
    }
  }
  move_to_end(plan.layouts, context.layouts);
  move_to_end(plan.skipped, context.skipped);
  if (context.optimised && machine_.emulator.empty()) add_findings(plan, part);
  merge(std::move(part), result);
}

}  // namespace splitline
