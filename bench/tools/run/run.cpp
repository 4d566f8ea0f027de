#include "bench/tools/run/run.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include <fstream>

#include "bench/engine/warnings.h"
#include "bench/result/formats.h"
#include "bench/support/destination.h"
#include "bench/support/text.h"
#include "bench/tools/run/console.h"
#include "bench/tools/run/progress.h"
#include "bench/tools/run/request.h"

namespace splitline {
namespace {

#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(SPLITLINE_INSTRUMENTED)
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

volatile std::sig_atomic_t interrupted = 0;

void save_on_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    // Under nohup a hang-up must stay ignored.
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void tell(const std::string& line) { write_all(STDERR_FILENO, line + "\n"); }

// A result may be published, and a folder's name often holds the user's.
std::vector<std::string> without_folders(const std::vector<std::string>& arguments) {
  std::vector<std::string> kept;
  bool literal = false;
  for (const std::string& argument : arguments) {
    const auto is_flag = [&](std::string_view flag) { return argument.starts_with(flag); };
    const bool keeps_slashes = is_flag("--benchmark_filter") || is_flag("--label") ||
                               is_flag("--writers") || is_flag("--counters");
    kept.push_back(literal || keeps_slashes ? argument : text::without_folders(argument));
    literal = keeps_slashes && !argument.contains('=');
  }
  return kept;
}

Context start_context(const std::string& program, const std::vector<std::string>& arguments,
                      const RunOptions& options) {
  const Machine machine = choose_machine(options);
  Context context{machine};
  context.caches_measured =
      std::any_of(machine.caches.begin(), machine.caches.end(),
                  [](const Cache& cache) { return cache.reported_bytes > 0; });
  context.date = fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(std::time(nullptr)));
  context.label = options.label.empty() ? machine.cpu_name : options.label;
  context.program = program;
  context.engine = options.engine;
  context.effort = options.quick ? "quick" : options.thorough ? "thorough" : "default";
  context.compiler = SPLITLINE_COMPILER;
  context.compiler_flags = text::without_folders(SPLITLINE_COMPILER_FLAGS);
  context.arguments = without_folders(arguments);
  context.seed = options.seed;
  context.optimised = kOptimised;
  if (text::parse_size(options.max_memory) > machine.memory_budget) {
    context.warnings.push_back(fmt::format(
        "--max-memory {} was lowered to {}, which is three quarters of the available memory.",
        options.max_memory, text::bytes(machine.memory_budget)));
  }
  return context;
}

// "amd-epyc-zen-3-20270102-090000"
std::string file_stem(const Context& context) {
  std::string stem;
  for (const char c : text::lower(context.label.substr(0, 48))) {
    const bool kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (kept || (!stem.empty() && stem.back() != '-')) stem += kept ? c : '-';
  }
  if (!stem.empty() && stem.back() != '-') stem += '-';
  for (const char c : context.date.substr(0, 19)) {
    if (c != '-' && c != ':') stem += c == 'T' ? '-' : c;
  }
  return stem;
}

struct Saving {
  std::string report;
  bool as_asked = false;
  bool anywhere = false;
};

// The measurements outlive a full disk: they go to the temporary folder if they can.
Saving save(const Destination& destination, const std::string& content, const std::string& stem,
            const std::string& extension) {
  std::string failure;
  try {
    const std::string path = destination.save(content).string();
    // scripts/bench.sh learns the path this way: a pipe on standard error would hide the progress.
    if (const char* note = std::getenv("SPLITLINE_SAVED_PATH_FILE"))
      std::ofstream(note) << path << '\n';
    return {"Saved " + text::printable(path), true, true};
  } catch (const std::runtime_error& error) {
    failure = fmt::format("error: {} The result is ", error.what());
  }
  try {
    const auto rescue =
        Destination::new_file(std::filesystem::temp_directory_path(), stem, extension);
    return {failure + "in " + text::printable(rescue.save(content).string()) + " instead.", false,
            true};
  } catch (const std::exception&) {
    return {failure + "on standard output instead."};
  }
}

}  // namespace

Run::Run(const std::string& program, const std::vector<std::string>& arguments, RunOptions options)
    : options_(std::move(options)),
      request_(make_request(options_)),
      result_{start_context(program, arguments, options_)} {
  if (!options_.list && !options_.out.empty()) destination_ = Destination::file(options_.out);
}

Plan Run::plan(const std::vector<Experiment>& experiments) const {
  return make_plan(experiments, machine(), request_);
}

// The folder is made late, so that a refused command leaves none.
void Run::check_destination() {
  if (destination_) return;
  destination_ = Destination::new_file(options_.results_dir, file_stem(result_.context),
                                       "." + options_.out_format);
}

Runner& Run::runner() {
  if (!runner_) runner_.emplace(machine(), runner_options(options_));
  return *runner_;
}

void Run::measure_into(Plan plan, Result& result) {
  check_destination();
  save_on_interrupt();
  Progress progress;
  progress.announce("Touching memory");
  runner().measure(std::move(plan), result, [&](double done) {
    progress.update(done);
    return interrupted == 0;
  });
}

void Run::measure(Plan plan) { measure_into(std::move(plan), result_); }

Result Run::measure_aside(Plan plan) {
  Result aside{result_.context};
  measure_into(std::move(plan), aside);
  result_.context.complete = aside.context.complete;
  return aside;
}

int Run::finish(const std::function<std::string(const Result&)>& summary) {
  check_destination();
  runner_.reset();  // so that its memory and the rendered result do not add up
  Context& context = result_.context;
  for (std::string& warning : warnings_about(result_))
    context.warnings.push_back(std::move(warning));
  context.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();

  const auto render = [&](const std::string& format) {
    if (format == "json") return to_json(result_);
    if (format == "csv") return to_csv(result_);
    return summary ? summary(result_) : to_console(result_, stdout_takes_colour());
  };
  const std::string content = render(options_.out_format);
  const Saving saving = save(context.complete ? *destination_ : destination_->sparing_old_file(),
                             content, file_stem(context), "." + options_.out_format);
  try {
    print_data(!saving.anywhere || options_.format == options_.out_format
                   ? content
                   : render(options_.format));
  } catch (const std::runtime_error&) {
    tell(saving.report);
    throw;
  }
  for (const std::string& warning : context.warnings) tell(text::printable(warning));
  tell(saving.report);
  return !saving.as_asked ? 1 : context.complete ? 0 : 130;
}

int list_points(const Plan& plan) {
  std::string names;
  for (const Point& point : plan.points) {
    if (!point.hidden) names += text::printable(point.name) + "\n";
  }
  print_data(names);
  return 0;
}

}  // namespace splitline
