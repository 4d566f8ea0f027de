#include "bench/structs/study.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include "bench/structs/compile.h"
#include "bench/structs/orders/field_order.h"
#include "bench/structs/orders/orders.h"
#include "bench/structs/plain/guard.h"
#include "bench/structs/shifts.h"
#include "bench/structs/study_plan.h"
#include "bench/support/text.h"

namespace splitline::structs {
namespace {

constexpr size_t kMostFields = 1024;
constexpr uint64_t kLargestStruct = 1 << 20;

// Threads and programs inherit the measuring thread's pin. Compilers should use the other cores,
// and the threads that Go's runtime starts must not share the measuring one.
template <typename Work>
std::future<void> on_cpus(std::vector<int> cpus, Work work) {
  return std::async(std::launch::async, [cpus = std::move(cpus), work] {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int cpu : cpus) CPU_SET(cpu, &set);
    if (!cpus.empty()) sched_setaffinity(0, sizeof(set), &set);
    work();
  });
}

}  // namespace

void check_size(const layouts::StructSpec& spec) {
  if (const uint64_t size = lay_out(spec).size;
      spec.fields.size() > kMostFields || size > kLargestStruct) {
    throw std::invalid_argument(fmt::format(
        "{} has {} fields in {}; measure takes up to {} fields and {}.", text::printable(spec.name),
        spec.fields.size(), text::bytes(size), kMostFields, text::bytes(kLargestStruct)));
  }
}

Study::Study(UserStruct user, layouts::Usage usage, StudyOptions options, const Machine& machine)
    : user_(std::move(user)),
      used_{user_.spec, std::move(usage)},
      options_(std::move(options)),
      machine_(machine),
      plain_(user_, used_, body()) {
  check_size(used_.spec);
  const layouts::CandidateOptions chosen{machine.line_bytes, machine.separation_bytes(),
                                         options_.permissions};
  candidates_ = candidates_of(used_, chosen);
  std::erase_if(candidates_, [&](const layouts::Candidate& candidate) {
    return options_.only && candidate.name != layouts::kDeclared &&
           !options_.only->contains(candidate.name);
  });
  for (const auto& [name, structs] : options_.own_candidates)
    candidates_.push_back(candidate_from(used_, structs, name, chosen));
  if (!options_.all_orders) return;
  for (const orders::Order& order : orders::orders_of(used_, machine.line_bytes, 0).all) {
    if (order.name != orders::kModelBest) continue;
    candidates_.push_back(candidate_from(used_, {order.part.origins}, order.name, chosen));
    candidates_.back().description = "The order that touches the fewest cache lines (modelled)";
  }
}

std::vector<Experiment> Study::experiments() {
  const auto order = [this](const layouts::Candidate& candidate,
                            const patterns::Traversal& wanted) {
    check_limits(wanted);
    if (wanted.run_time_offsets) {
      tuned_source_.add(wanted);
    } else {
      tuned_source_.add(used_, candidate, {wanted});
    }
    needs_tuned_ = true;
  };
  const auto fetch = [this](const patterns::Traversal& traversal) {
    return find_loop(tuned_, traversal);
  };
  const LoopSupplier supplier{.order = order, .fetch = fetch};
  const auto plan = [this, supplier](Planner& planner) {
    StructPoints points(planner, used_, candidates_, supplier);
    loop_ = plan_study({planner, points, plain_, used_, candidates_, body() != nullptr, mix_});
  };
  std::vector<Experiment> all{
      {"struct_array", {"pattern", "count", "variant", "shift", "loop"}, plan, find_worst_shifts}};
  if (options_.all_orders) all.push_back(orders::experiment_on(used_, supplier));
  return all;
}

std::future<void> Study::compile_tuned() {
  return on_cpus(machine_.cores, [this] {
    if (needs_tuned_) tuned_ = compile_tuned_loops(tuned_source_, user_, machine_.isa);
  });
}

void Study::compile_plain() {
  guard_compiled_loops(body() != nullptr);
  const std::vector<int>& cores = machine_.cores;
  on_cpus({cores.begin() + std::min<ptrdiff_t>(1, std::ssize(cores)), cores.end()}, [this] {
    plain_.compile(machine_);
  }).get();
}

// `field_order` has the axis `pages` instead.
void Study::place_arrays(Plan& plan) const {
  for (Point& point : plan.points) {
    if (point.experiment != orders::kFieldOrder) plain_.pages().place(point);
  }
}

Point Study::group_alone(size_t group, const layouts::Candidate& candidate) {
  std::vector<uint64_t> elements(used_.usage.groups.size());
  elements[group] = patterns::kElementsPerIteration;
  Point point{fmt::format("{}/{}", group, candidate.name), "group", {{"group", group}}};
  plain_.fill_mix(point, machine_, candidate, elements, used_.usage.count);
  return point;
}

std::vector<GroupTime> Study::time_groups(const Bench& bench, const layouts::Candidate& candidate) {
  Plan plan;
  std::vector<std::pair<std::string, std::string>> names;
  for (size_t group = 0; group < used_.usage.groups.size(); ++group) {
    const Point declared = group_alone(group, candidates_.front());
    Point changed = group_alone(group, candidate);
    changed.baseline = declared.name;
    names.emplace_back(declared.name, changed.name);
    plan.points.insert(plan.points.end(), {declared, changed});
  }
  place_arrays(plan);
  const Result alone = bench.measure_aside(std::move(plan));
  std::vector<GroupTime> times;
  for (const auto& [declared, changed] : names) {
    const PointResult* before = alone.find(declared);
    const PointResult* after = alone.find(changed);
    if (before == nullptr || after == nullptr || !alone.context.complete) return {};
    times.push_back(
        {inverse(compare(*before, *after).ratio), before->metrics.at("cycles").estimate.value});
  }
  return times;
}

// A group's weight is its share of the time as declared, so a dear loop gets fewer elements.
void Study::weigh_groups(const Bench& bench) {
  constexpr double kElementsInAll = 1024;
  const std::vector<layouts::UseGroup>& groups = used_.usage.groups;
  std::vector<double> visits(groups.size());
  Plan plan;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].own_thread) continue;
    visits[i] = groups[i].weight;
    plan.points.push_back(group_alone(i, candidates_.front()));
  }
  if (plan.points.size() > 1) {
    compile_plain();
    place_arrays(plan);
    const Result alone = bench.measure_aside(std::move(plan));
    for (const PointResult& point : alone.points)
      visits[axis_number(point.axes, "group")] /= point.metrics.at("ns").estimate.value;
  }
  const double total = std::accumulate(visits.begin(), visits.end(), 0.0);
  for (const double share : visits)
    mix_.push_back(share > 0 ? static_cast<uint64_t>(std::ceil(kElementsInAll * share / total))
                             : 0);
}

Answer Study::carry_out(const Bench& bench) {
  if (options_.weighted_mix) weigh_groups(bench);
  Plan plan = bench.plan(experiments());
  // These take longest, so the rest of the set-up goes on meanwhile.
  std::future<void> tuned = compile_tuned();
  compile_plain();
  place_arrays(plan);
  const bool body_changes_something = plain_.check();
  std::erase_if(plan.points, [&](const Point& point) {
    if (axis_word(point.axes, "loop") != "user" ||
        plain_.compiled(axis_word(point.axes, "variant")))
      return false;
    plan.skipped.push_back({point.name, "--loop does not compile over a packed layout"});
    return true;
  });
  bench.reserve(plan);
  tuned.get();
  Result& result = bench.result;
  add_notes(result.context, body_changes_something);
  bench.measure(plan);

  const Adviser adviser(candidates_, result, loop_, used_.usage.has_only_writers());
  const std::set<std::string> shortlist = adviser.shortlist();
  std::erase_if(plan.points, [&](const Point& point) { return !shortlist.contains(point.name); });
  const Result fresh = plan.points.empty() || !result.context.complete
                           ? Result{}
                           : bench.measure_aside(std::move(plan));
  // Half a run could only advise by chance, and an emulator's times mean nothing.
  if (!result.context.complete) return {nullptr, "The run was interrupted, so it gives no advice."};
  if (!result.context.machine.emulator.empty())
    return {nullptr, "This run is emulated, so it gives no advice."};
  return adviser.conclude(fresh, result);
}

void Study::add_notes(Context& context, bool body_changes_something) const {
  const PlainLibrary& library = plain_.library();
  const std::vector<std::string> flags =
      library.empty() ? tuned_flags(user_, machine_.isa) : library.dialect().flags();
  if (!library.empty()) context.compiler = library.compiler();
  context.compiler_flags = text::without_folders(fmt::format("{}", fmt::join(flags, " ")));
  if (user_.arch != machine_.arch) {
    context.warnings.push_back(
        fmt::format("The struct is laid out for {}, but was measured on this {} machine.",
                    user_.arch, machine_.arch));
  }
  if (body() == nullptr) return;
  if (!body_changes_something) {
    context.warnings.emplace_back(
        "On the seeded values, which lie between 1 and 100, --loop changed neither e, x nor n. "
        "If a condition in it never holds, the code behind that branch was not timed.");
  } else if (body()->branches()) {
    context.warnings.emplace_back(
        "--loop branches on seeded values between 1 and 100. They cannot tell how often your own "
        "data takes a branch, or how well the CPU predicts it, and both change the gain. Try a "
        "condition that always holds and one that seldom does, to see the range.");
  }
}

}  // namespace splitline::structs
