#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "bench/app/run.h"
#include "bench/inspect/commands.h"
#include "bench/inspect/measure/measure.h"
#include "bench/inspect/process.h"
#include "bench/text/text.h"

namespace {

using namespace splitline::inspect;

constexpr const char* kFileHelp =
    "An ELF file with debug information, an archive, a C, C++, Go or Rust source, or a Go package "
    "folder";

constexpr const char* kExamples = R"(Flags after `--` go to the compiler.

Examples:
  bench_struct list build/server               every struct, the most wasteful first
  bench_struct list src/*.h --max-waste 8      fail in CI if a reorder saves over 8 bytes
  bench_struct show order.h Order -- -Iinclude fields, holes, cache lines and the best order
  bench_struct show ./cache Entry --target arm a Go package, laid out for 32-bit ARM
  bench_struct measure order.h Order --hot price,quantity)";

constexpr const char* kMeasureExamples = R"(Flags after `--` go to the compiler.

Examples:
  bench_struct measure order.h Order --hot price,quantity
  bench_struct measure order.h Order --hot price --pattern gather --count 50000 -- -march=native
  bench_struct measure queue.h Queue --writers head/tail
  bench_struct measure order.h Order --hot price --export order_bench)";

void add_input_flags(CLI::App& app, InputOptions& options) {
  const std::map<std::string, std::string> spellings{
      {"x86_64", "x86_64"},   {"x86-64", "x86_64"}, {"amd64", "x86_64"},
      {"aarch64", "aarch64"}, {"arm64", "aarch64"}, {"i386", "i386"},
      {"i686", "i386"},       {"386", "i386"},      {"arm", "arm"}};
  app.add_option_function<std::string>(
         "--target",
         [&options, spellings](const std::string& typed) {
           const auto found = spellings.find(splitline::text::lower(typed));
           if (found == spellings.end()) {
             throw CLI::ValidationError("--target", "choose x86_64, aarch64, i386 or arm");
           }
           options.target = found->second;
         },
         "The ABI for which a source file is compiled")
      ->type_name("x86_64|aarch64|i386|arm");
  app.add_option("--compiler", options.compiler,
                 "The compiler for a source file; by default $CC, $CXX, cc, c++, go or rustc")
      ->type_name("PROGRAM");
  app.add_option("-p,--compile-commands", options.compile_commands,
                 "compile_commands.json or its folder, or `none`; by default it is looked for "
                 "above the source and in build/")
      ->type_name("PATH");
}

void add_view_flags(CLI::App& app, ViewOptions& view) {
  app.add_flag("--json", view.json, "Machine-readable output");
  app.add_option("--line-bytes", view.line_bytes, "The size of a cache line")
      ->check(CLI::IsMember({32, 64, 128, 256}))
      ->capture_default_str();
  app.footer(kExamples);
}

void add_struct_arguments(CLI::App& app, std::string& file, std::string& type, size_t& definition) {
  app.add_option("FILE", file, kFileHelp)->required();
  app.add_option("TYPE", type, "Its name or a typedef; scopes may be left out where it is unique")
      ->required();
  app.add_option("--definition", definition, "Which of several definitions of the name, from 1")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("N");
}

void add_measure_flags(CLI::App& app, MeasureOptions& options) {
  const auto list = [&](const char* flag, std::vector<std::string>& values, const char* shape,
                        const char* help) {
    app.add_option(flag, values, help)->type_name(shape)->allow_extra_args(false);
  };
  list("--hot", options.hot, "F1,F2", "The fields that the loops use (all, or the writers')");
  list("--pattern", options.patterns, "P1,P2",
       "Of scan_hot, scan_all, update, gather, chase and copy (scan_hot,update,gather)");
  list("--count", options.counts, "N1,N2",
       "Elements in the array (one count for each cache level)");
  list("--writers", options.writers, "F1,F2/F3",
       "Groups of fields that different threads write: adds false sharing");
  app.add_option("--export", options.export_dir,
                 "Write the variants and loops as a Google Benchmark project, and measure nothing")
      ->check([](const std::string& folder) { return folder.empty() ? "give a folder" : ""; })
      ->type_name("DIR");
  splitline::add_run_flags(app, options.run);
  app.footer(kMeasureExamples);
}

}  // namespace

int main(int argc, char** argv) try {  // NOLINT(bugprone-exception-escape)
  InputOptions input;
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes != argv + argc) input.flags.assign(dashes + 1, argv + argc);

  CLI::App app("Shows how a struct is laid out, and measures which layout of it is fastest.",
               "bench_struct");
  app.footer(kExamples);
  app.require_subcommand(1);
  ViewOptions view;

  std::vector<std::string> files;
  CLI::App& list = *app.add_subcommand("list", "Every struct, the most wasteful first");
  list.add_option("FILE", files, kFileHelp)->required();
  list.add_option_function<std::string>(
          "--max-waste",
          [&](const std::string& typed) {
            view.max_waste = splitline::text::parse_size(typed);
            if (!view.max_waste)
              throw CLI::ValidationError("--max-waste", "give a number of bytes, such as 8");
          },
          "Exit 1 if a safe reorder saves more than this in any struct")
      ->type_name("BYTES");
  add_input_flags(list, input);
  add_view_flags(list, view);

  std::string file;
  std::string type;
  CLI::App& show = *app.add_subcommand(
      "show", "One struct's fields, holes and cache lines, and its best order as source");
  add_struct_arguments(show, file, type, view.definition);
  add_input_flags(show, input);
  add_view_flags(show, view);

  MeasureOptions workload{.arguments = {argv + 1, argv + argc}};
  CLI::App& measure =
      *app.add_subcommand("measure", "Run a struct's variants and say which to choose");
  add_struct_arguments(measure, file, type, view.definition);
  add_measure_flags(measure, workload);
  add_input_flags(measure, input);

  return splitline::run_program(app, static_cast<int>(dashes - argv), argv, [&] {
    if (list) return run_list(files, input, view, std::cout, std::cerr);
    workload.file = file;
    if (measure) return run_measure(load_struct(file, type, input, view.definition), workload);
    return run_show(file, type, input, view, std::cout, std::cerr);
  });
} catch (const Interrupted&) {
  return 130;
}
