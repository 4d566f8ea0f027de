#include "bench/tools/bench_struct/measure/measure.h"

#include <fmt/format.h>

#include "bench/sources/sources.h"
#include "bench/structs/compile.h"
#include "bench/structs/export.h"
#include "bench/structs/usage_flags.h"
#include "bench/support/text.h"
#include "bench/tools/bench_struct/measure/summary.h"
#include "bench/tools/run/progress.h"

namespace splitline::tools {
namespace {

// --pattern and --count are axes by other names.
RunOptions with_workload_axes(const MeasureOptions& options) {
  RunOptions run = options.run;
  for (const std::string& list : options.patterns) run.axes.push_back("pattern=" + list);
  for (const std::string& list : options.counts) run.axes.push_back("count=" + list);
  return run;
}

structs::StudyOptions study_options(const structs::UserStruct& user,
                                    const MeasureOptions& options) {
  structs::StudyOptions study{.permissions = {.packing = options.allow_packing},
                              .all_orders = options.all_orders};
  if (options.all_orders && options.storage == "heap")
    throw std::invalid_argument(
        "--all-orders times arrays, so it does not go with --storage heap.");
  if (options.loop) study.body.emplace(user, *options.loop);
  for (const std::string& order : options.orders) {
    study.own_candidates.push_back(
        {fmt::format("order{}", study.own_candidates.size() + 1), {order_named(user, order)}});
  }
  return study;
}

layouts::Usage usage_of(const structs::UserStruct& user, const MeasureOptions& options,
                        const structs::StudyOptions& study) {
  layouts::Usage usage = usage_from_flags(user, options.hot, options.writers);
  if (study.body) {
    std::erase_if(usage.groups, [](const layouts::UseGroup& group) { return !group.own_thread; });
    usage.groups.insert(usage.groups.begin(), {study.body->paths()});
  }
  if (options.storage == "heap") usage.storage = layouts::Storage::heap;
  return usage;
}

}  // namespace

// The struct may come from any header or file of the package, so every source is spared.
void refuse_to_replace_input(const MeasureOptions& options) {
  std::error_code absent;
  const std::filesystem::path out = std::filesystem::canonical(options.run.out, absent);
  if (absent) return;
  if (sources::is_c_family_source(out) || out.extension() == ".go" || out.extension() == ".rs" ||
      std::filesystem::equivalent(out, options.file, absent)) {
    throw std::invalid_argument(
        fmt::format("--benchmark_out would replace {}, which is a source or the inspected file. "
                    "Choose another name.",
                    text::printable(options.run.out)));
  }
}

structs::Bench bench_of(Run& run) {
  return {run.result(),
          [&run](const std::vector<Experiment>& experiments) {
            Plan plan = run.plan(experiments);
            run.check_destination();
            return plan;
          },
          [&run](Plan& plan) { run.reserve(plan); },
          [&run](Plan plan) { run.measure(std::move(plan)); },
          [&run](Plan plan) { return run.measure_aside(std::move(plan)); }};
}

int run_measure(const structs::UserStruct& user, const MeasureOptions& options) {
  refuse_to_replace_input(options);
  structs::StudyOptions chosen = study_options(user, options);
  layouts::Usage usage = usage_of(user, options, chosen);
  Run run("bench_struct", options.arguments, with_workload_axes(options));
  structs::Study study(user, std::move(usage), std::move(chosen), run.machine());
  if (!options.export_dir.empty()) {
    // The project gets the points that a run would measure.
    structs::export_project(options.export_dir, study.used(), study.candidates(),
                            run.plan(study.experiments()).points, run.machine(),
                            tuned_flags(user, run.machine().isa));
    return 0;
  }
  if (options.run.list) return list_points(run.plan(study.experiments()));

  std::optional<Progress> progress(std::in_place);
  progress->announce("Compiling the loops");
  const structs::Answer answer = study.carry_out(bench_of(run));
  progress.reset();
  return run.finish([&](const Result& result) { return measure_summary(study, answer, result); });
}

}  // namespace splitline::tools
