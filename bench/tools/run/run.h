#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/engine/runner.h"
#include "bench/support/destination.h"

namespace CLI {
class App;
}

namespace splitline {

// The run and output flags that bench_all and `bench_struct measure` share.
struct RunOptions {
  bool quick = false;
  bool thorough = false;
  bool list = false;
  std::string filter;
  std::string engine = "paired";
  std::vector<std::string> google_flags;
  std::vector<std::string> axes;  // each "name=v1,v2"
  std::optional<int> cpu;
  uint64_t seed = 1;
  std::string max_memory;
  std::string label;
  std::vector<std::string> counters;
  std::string out;
  std::string out_format = "json";
  std::string format = "console";
  std::string results_dir = "results";
};

void add_run_flags(CLI::App& app, RunOptions& options);

// One run of a program, from its flags to its saved result:
//
//   Run run("bench_all", arguments, options);
//   Plan plan = run.plan(experiments);
//   if (options.list) return list_points(plan);
//   run.measure(std::move(plan));
//   return run.finish();
class Run {
 public:
  // Pins this thread. Throws std::invalid_argument for bad flags. Paths among the `arguments` are
  // cut to their last part.
  Run(const std::string& program, const std::vector<std::string>& arguments, RunOptions options);

  [[nodiscard]] const Machine& machine() const { return result_.context.machine; }
  // What the flags ask for. A program may change it before it plans.
  Request& request() { return request_; }
  // A program may add to it, or fill it without measuring.
  Result& result() { return result_; }

  [[nodiscard]] Plan plan(const std::vector<Experiment>& experiments) const;

  // Throws std::invalid_argument if the result could not be saved. `measure` checks that too.
  void check_destination();

  // Sets the plan's memory up ahead of `measure`, for a program that has something to wait for.
  void reserve(Plan& plan) { runner().reserve(plan); }

  // Adds the plan's points and findings to the result. From the first call on, Ctrl-C only stops
  // the measuring and marks the result incomplete.
  void measure(Plan plan);
  // Measures on fresh rounds, and returns the points instead of adding them.
  [[nodiscard]] Result measure_aside(Plan plan);

  // Adds the warnings, saves and prints. `summary` replaces the usual text on the console. Returns
  // the exit status.
  int finish(const std::function<std::string(const Result&)>& summary = {});

 private:
  Runner& runner();
  void measure_into(Plan plan, Result& result);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  RunOptions options_;
  Request request_;
  Result result_;
  std::optional<Destination> destination_;
  std::optional<Runner> runner_;
};

// Prints the points' names, and returns the exit status.
int list_points(const Plan& plan);

// Parses the command line and runs `body`. std::invalid_argument, like bad usage, becomes a message
// and exit 2; any other exception, exit 1. Adds `--version`.
int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& body);

}  // namespace splitline
