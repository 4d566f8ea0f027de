// The work is done by the Go program beside this file, which the user's own Go builds.
#include "bench/sources/patch/go/go_front_end.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/sources/go_tool.h"
#include "bench/sources/paths.h"
#include "bench/sources/sources.h"

namespace splitline::patch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr sources::GoFile kGoProgram[]{
#include "go_program.inc"
};

fs::path folder_of(const fs::path& path) { return is_directory(path) ? path : path.parent_path(); }

Span go_span(const Json& pair) { return {pair[0], pair[1]}; }
Place go_place(const Json& place) { return {place["File"], place["Line"]}; }

Declared go_struct(const Json& found) {
  Declared declared{.place = go_place(found["Place"]),
                    .text = go_span(found["Text"]),
                    .seen = {found["Size"], found["Fields"]},
                    .separator = "; ",
                    .is_public = found["Public"]};
  for (const Json& each : found["Statements"]) {
    Statement& statement = declared.statements.emplace_back();
    statement.item = {each["Before"], go_span(each["Code"]), each["After"]};
    for (const Json& name : each["Names"]) statement.declarators.push_back(go_span(name));
  }
  for (const Json& place : found["Contents"]) declared.contents.push_back(go_place(place));
  for (const Json& use : found["Uses"])
    declared.uses.push_back({go_place(use["Place"]), use["What"]});
  for (const Json& key : found["Keys"]) {
    const Span value = go_span(key["Value"]);
    declared.edits.push_back({key["File"], value, {key["Name"].get<std::string>() + ": ", value}});
  }
  return declared;
}

class GoFrontEnd : public FrontEnd {
 public:
  GoFrontEnd(const std::string& project, std::vector<std::string> all_projects,
             std::vector<sources::Unit> units, const sources::InputOptions& options,
             SourceFiles& files)
      : folder_(folder_of(project)),
        all_projects_(std::move(all_projects)),
        units_(std::move(units)),
        go_(options, folder_),
        flags_(options.flags),
        files_(files) {}

  std::vector<Declared> read() override {
    program_ = go_.build(kGoProgram, scratch_, units_.front().name);
    for (const std::string& project : all_projects_) {
      if (exists(fs::path(project) / "go.mod"))
        std::ranges::move(sources::files_below(project, ".go"), std::back_inserter(others_));
    }
    if (exists(folder_ / "go.mod")) patterns_.emplace_back("./...");
    for (const sources::Unit& unit : units_) {
      const fs::path below = canonical(unit.path).lexically_relative(folder_);
      for (const std::string& pattern : unit.patterns) {
        const bool relative = pattern.starts_with('.') && below != ".";
        patterns_.push_back(relative ? "./" + (below / pattern).string() : pattern);
      }
    }

    Json answer = ask(nullptr);
    // A file may be a program by itself, which its package leaves out or fails with.
    const std::vector<fs::path>& only = units_.front().only_files;
    const auto is_in_it = [&](const Json& found) {
      return found["Place"]["File"] == only[0].string();
    };
    if (units_.size() == 1 && only.size() == 1 &&
        (answer["Failures"].contains(only[0].parent_path().string()) ||
         std::none_of(answer["Structs"].begin(), answer["Structs"].end(), is_in_it))) {
      patterns_ = {only[0]};
      answer = ask(nullptr);
    }
    failed_before_ = answer["Failures"];
    std::vector<Declared> structs;
    for (const Json& found : answer["Structs"]) structs.push_back(go_struct(found));
    return structs;
  }

  Check check(const std::vector<Edit>& edits) override {
    Json overlay = Json::object();
    for (const auto& [file, edited] : files_.edited(edits)) {
      const std::string name = fmt::format("{}.patched", overlay.size());
      overlay[file] = scratch_.write(name, edited.text());
    }
    const Json answer = ask(overlay);
    Check result{.formatted = answer["Formatted"]};
    for (const auto& [folder, failure] : answer["Failures"].items()) {
      if (!failed_before_.contains(folder)) result.failure = failure;
    }
    for (const Json& found : answer["Structs"]) {
      const Declared declared = go_struct(found);
      result.structs[{declared.place.file, declared.text.end - 1}] = declared.seen;
    }
    return result;
  }

 private:
  Json ask(const Json& overlay) {
    const Json request{{"Go", go_.program()},
                       {"Flags", flags_},
                       {"Patterns", patterns_},
                       {"Others", others_},
                       {"Overlay", overlay}};
    Command command = go_.command({program_});
    command.input = scratch_.write("request.json", request.dump());
    const Outcome outcome = run_command(command);
    if (!outcome.ok) {
      sources::throw_compile_error(units_.front().name, "go", outcome.errors,
                                   "`patch` needs code that `go vet` accepts.");
    }
    return Json::parse(outcome.output);
  }

  fs::path folder_;
  std::vector<std::string> all_projects_;
  std::vector<sources::Unit> units_;
  sources::GoTool go_;
  std::vector<std::string> flags_;
  SourceFiles& files_;
  TempDir scratch_;
  fs::path program_;
  std::vector<std::string> patterns_;
  std::vector<std::string> others_;
  Json failed_before_;
};

}  // namespace

std::string go_project_of(const std::string& path) {
  const fs::path module = sources::folder_with(folder_of(path), "go.mod");
  return module.has_relative_path() ? module : folder_of(path);
}

std::unique_ptr<FrontEnd> go_front_end(const std::string& project,
                                       std::vector<std::string> all_projects,
                                       std::vector<sources::Unit> units,
                                       const sources::InputOptions& options, SourceFiles& files) {
  return std::make_unique<GoFrontEnd>(project, std::move(all_projects), std::move(units), options,
                                      files);
}

}  // namespace splitline::patch
