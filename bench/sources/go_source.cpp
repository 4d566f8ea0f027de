// The program in go_types/ reads the packages with Go's own type checker. It is built with the
// user's toolchain, so it knows the same language as their compiler.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bench/sources/go_tool.h"
#include "bench/sources/paths.h"
#include "bench/sources/sources.h"
#include "bench/support/text.h"

namespace splitline::sources {
namespace {

constexpr GoFile kGoTypesFiles[]{
#include "go_types.inc"
};

constexpr const char* kGoRemedy =
    "Give a Go file, folder or pattern that `go build` accepts; its flags go after `--`.";

class GoReading {
 public:
  explicit GoReading(const SourceJob& job)
      : job_(job),
        go_(job.options, job.unit.path),
        reader_(go_.build(kGoTypesFiles, job.scratch, job.unit.name)) {}

  Compiled run() const {
    Compiled compiled = read(job_.unit.patterns);
    const std::vector<std::filesystem::path>& files = job_.unit.only_files;
    if (files.empty()) return compiled;
    const bool is_left_out = std::ranges::any_of(compiled.left_out, [&](const std::string& file) {
      return std::ranges::contains(files, std::filesystem::path(file));
    });
    // A folder of scripts, or a file that its build constraints leave out.
    if (is_left_out || !compiled.unread.empty()) {
      Compiled alone = read({files.begin(), files.end()});
      if (alone.unread.empty() || compiled.unread.empty()) compiled = std::move(alone);
    }
    compiled.left_out.clear();
    return compiled;
  }

 private:
  Compiled read(const std::vector<std::string>& patterns) const {
    const std::vector<std::string>& flags = job_.options.flags;
    Compiled compiled{
        .binary = job_.scratch.path() / "types.o", .compiler = {go_.program()}, .flags = flags};
    compiled.binary.replace_extension(patterns == job_.unit.patterns ? ".o" : ".alone.o");
    Command run = go_.command(
        {reader_, compiled.binary, job_.instance, go_.program(), std::to_string(flags.size())});
    run.words.insert(run.words.end(), flags.begin(), flags.end());
    run.words.insert(run.words.end(), patterns.begin(), patterns.end());
    const Outcome outcome = run_command(run);
    if (!outcome.ok) throw_compile_error(job_.unit.name, "go", outcome.errors, kGoRemedy);
    const nlohmann::json report = nlohmann::json::parse(outcome.output);
    for (const nlohmann::json& file : report["LeftOut"])
      compiled.left_out.push_back(file.get<std::string>());
    for (const nlohmann::json& each : report["Unread"]) {
      const std::string package = each["Package"];
      const std::string path = each["Path"];
      const std::string errors = each["Errors"];
      compiled.unread.push_back(
          {package, path,
           path.empty()
               ? text::printable(package + ": No such file or directory, nor a Go package:") +
                     quoted_errors(errors)
               : compile_error(
                     package.starts_with("_/") || package.starts_with("command-line-arguments")
                         ? from_here(path)
                         : package,
                     "go", errors, kGoRemedy)});
    }
    compiled.is_own = [files = job_.unit.only_files](const std::string&, const std::string& file) {
      return files.empty() ? !file.empty()
                           : std::ranges::contains(files, std::filesystem::path(file));
    };
    return compiled;
  }

  const SourceJob& job_;
  GoTool go_;
  std::filesystem::path reader_;
};

}  // namespace

Compiled compile_go(const SourceJob& job) { return GoReading(job).run(); }

}  // namespace splitline::sources
