// `list` on whole projects, and as a gate.
#include <fmt/format.h>

#include <random>

#include "bench/sources/gate.h"
#include "bench/tools/bench_struct/layout/tests/support.h"

namespace splitline::tools {
namespace {

using testing::AllOf;

constexpr const char* kWaste = "{ char a; long long b; char c; }";

struct Listing {
  int status = 0;
  std::string out;
  std::string errors;
};

Listing list(const std::vector<std::string>& paths, const ViewOptions& view = {},
             const InputOptions& input = {}) {
  std::ostringstream out;
  std::ostringstream errors;
  const int status = run_list(paths, input, view, out, errors);
  return {status, out.str(), errors.str()};
}

std::string input_case(const std::string& name) { return case_file("input/" + name); }

class Projects : public testing::Test {
 protected:
  std::string path(const std::string& name = "") const { return folder_.path() / name; }
  std::string write(const std::string& name, const std::string& text) const {
    create_directories((folder_.path() / name).parent_path());
    return folder_.write(name, text);
  }
  std::string write_database(const std::string& file, const std::string& command) const {
    return write(
        "compile_commands.json",
        Json::array({{{"directory", path()}, {"file", file}, {"command", command}}}).dump());
  }

  TempDir folder_;
};

TEST_F(Projects, AFolderIsReadPastTheFilesThatFail) {
  write("src/a.c",
        fmt::format("typedef int word;\n#include \"needs_word.h\"\nstruct a {};", kWaste));
  write("src/needs_word.h", "struct included { word w; };");
  write("include/alone.h", "struct alone { int a; };");
  write("include/broken.h", "struct broken { unknown a; };");
  write(".git/hidden.c", "struct hidden { int a; };");
  const Listing all = list({path()}, {.max_waste = 100});
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.out, AllOf(HasSubstr("included"), HasSubstr("alone"), HasSubstr("3 types")));
  EXPECT_THAT(all.errors, AllOf(HasSubstr("broken.h does not compile"), HasSubstr("1 input")));
  EXPECT_EQ(list({path()}, {.max_waste = 8, .excluded = {"broken"}}).status, 0);
  const Listing gated = list({path()}, {.max_waste = 0, .excluded = {"/include/$"}});
  EXPECT_EQ(gated.status, 1);
  EXPECT_THAT(gated.errors, HasSubstr("src/a.c:3: error: a: a reorder saves 8 of its 24 bytes"));
  EXPECT_EQ(list({path("src")}, {.max_waste = 0, .excluded = {"^a$"}}).status, 0);
  EXPECT_THAT(refusal([&] { list({path()}, {.excluded = {"("}}); }),
              HasSubstr("regular expression"));
}

TEST_F(Projects, AUnionInAnotherFileHoldsFieldsBack) {
  write("s.h", fmt::format("struct s {};", kWaste));
  write("a.c", "#include \"s.h\"");
  write("b.c", "#include \"s.h\"\nunion u { struct s s; struct { char a; long long b; } other; };");
  EXPECT_EQ(named(list_json(path()), "s")["safe_size"], 24);
  EXPECT_EQ(named(list_json(path("a.c")), "s")["safe_size"], 16);
}

TEST_F(Projects, ACommentExemptsOnlyTheStructBelowIt) {
  const std::string source = write(
      "s.hpp",
      fmt::format("\xef\xbb\xbf// splitline:ignore\r\nstruct first {0};\r\nstruct next {0};\r\n"
                  "/* A wire format;\r\n   splitline:ignore\r\n   says so. */\r\ntypedef "
                  "struct\r\n{0} block;\r\n"
                  "struct same_line {0};  // splitline:ignore\r\nstruct after {0};\r\n// "
                  "splitline:ignore\r\n\r\nstruct apart {0};",
                  kWaste));
  std::vector<std::string> ignored;
  for (const Json& record : list_json(source)) {
    if (record.contains("ignored")) ignored.push_back(record["name"]);
  }
  EXPECT_THAT(ignored, testing::UnorderedElementsAre("first", "block", "same_line"));
  EXPECT_EQ(list({source}, {.max_waste = 0, .excluded = {"^(next|after|apart)$"}}).status, 0);
}

TEST_F(Projects, ACommentOfThePreviousItemExemptsNothingElse) {
  const std::string source = write("s.c", fmt::format(R"(/* splitline:ignore */ struct a {0};
    struct next_a {0};
    struct b {0}; /* splitline:ignore
      as it is sent */
    struct next_b {0};
    #define RECORD(name) struct name {0};
    // splitline:ignore
    RECORD(c)
    RECORD(next_c))",
                                                      kWaste));
  const Json listing = list_json(source);
  for (const std::string name : {"a", "b", "c"}) {
    EXPECT_TRUE(named(listing, name).contains("ignored")) << name;
    EXPECT_FALSE(named(listing, "next_" + name).contains("ignored")) << name;
  }
  EXPECT_THAT(refusal([&] { list({source}, {.max_waste = 0, .excluded = {"."}}); }),
              HasSubstr("no struct to check"));
}

TEST_F(Projects, WhatAFolderLeavesOutIsSaid) {
  write("go.mod", "module m\ngo 1.18\n");
  write("a.go", "package m\ntype T struct{ a int }");
  write("native.h", "struct native { int a; };");
  write("gen/g.go", "package gen\ntype T struct{ a unknown }");
  std::filesystem::create_directory_symlink("gen", path("link"));
  const Listing listing = list({path()}, {.max_waste = 0, .excluded = {"/gen/"}});
  EXPECT_EQ(listing.status, 0) << listing.errors;
  EXPECT_THAT(listing.errors, AllOf(HasSubstr("link: left out"), HasSubstr("1 C or C++ file")));
}

TEST_F(Projects, ABaselineExcusesOnlyTheWasteThatItHolds) {
  write("old/s.c", fmt::format("struct s {};", kWaste));
  const std::string baseline = write("baseline.json", list({path("old")}, {.json = true}).out);
  const auto gate = [&] { return list({path("new")}, {.baseline = baseline}); };
  write("new/moved.c", fmt::format("\n\nstruct s {};", kWaste));
  EXPECT_EQ(gate().status, 0);
  write("new/twin.c", fmt::format("struct s {};", kWaste));
  EXPECT_THAT(gate().errors, AllOf(HasSubstr("twin.c:1: error"), Not(HasSubstr("moved.c"))));
  write("new/twin.c", "");
  write("new/moved.c", "struct s { char a; long long b; char c; long long d; char e; };");
  EXPECT_EQ(gate().status, 1);
  EXPECT_THAT(gate().errors, HasSubstr("saves 16 of its 40 bytes, more than the baseline's 8"));
  for (const char* bad : {"new", "absent.json", "new/moved.c"})
    EXPECT_THAT(refusal([&] { Baseline(path(bad)); }), HasSubstr("is not a baseline"));
}

TEST(BaselineReader, AcceptsOrRefusesAnyText) {
  const std::string good =
      R"([{"name":"s","file":"/a/s.c","size":24,"safe_size":16,"fields":[{}]},)"
      R"({"name":"s","size":40,"safe_size":24}])";
  const std::vector<std::string> pieces{
      "-", "1e999", "null", "[", "{", "\"", "\\ud800", "\xff", "99999999999999999999", "[]", "0.5"};
  const std::vector<Listed> rows{{.name = "s", .saving = 16}, {.name = "s", .saving = 8}};
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = round == 0 ? std::string(200'000, '[') : good;
    text.replace(random() % text.size(), random() % 4, pieces[random() % pieces.size()]);
    std::istringstream in(text);
    const std::string verdict = refusal([&] { Baseline(in, "b").known_savings(rows); });
    ASSERT_THAT(verdict, testing::AnyOf("it was accepted", HasSubstr("b is not a baseline")))
        << text;
    accepted += verdict == "it was accepted" ? 1 : 0;
  }
  EXPECT_GT(accepted, 50);
  std::istringstream with_mark("\xef\xbb\xbf" + good + "\r\n");
  EXPECT_THAT(Baseline(with_mark, "b").known_savings(rows), testing::ElementsAre(16, 8));
}

TEST_F(Projects, HeapSavingsGoBySizeClass) {
  const Json listing = list_json(write(
      "s.c",
      fmt::format("struct same {}; struct less {{ char a; long long b; char c; long long d; }};",
                  kWaste)));
  // glibc's chunks are 8 bytes more than was asked for, in steps of 16, and at least 32.
  EXPECT_EQ(named(listing, "same")["heap_bytes"], named(listing, "same")["safe_heap_bytes"]);
  EXPECT_EQ(named(listing, "less")["heap_bytes"], 48);
  EXPECT_EQ(named(listing, "less")["safe_heap_bytes"], 32);
}

TEST_F(Projects, ABinaryListsSystemTypesOnlyWhenAsked) {
  write("s.cpp", "#include <ctime>\n#include <string>\nstruct own { std::string s; tm t; } own;");
  shell(folder_, "g++ -g -c s.cpp");
  const Listing own = list({path("s.o")});
  EXPECT_THAT(own.out, AllOf(HasSubstr("own"), HasSubstr("1 type;")));
  EXPECT_THAT(own.errors, HasSubstr("--system-types"));
  EXPECT_THAT(list({path("s.o")}, {.system_types = true}).out,
              AllOf(HasSubstr("std::"), HasSubstr(" tm ")));
}

TEST_F(Projects, ADatabaseGivesItsFlagsInAnySpelling) {
  const std::string source =
      write("s.c", "struct s {\n#ifdef WIDE\nlong long a[3];\n#else\nshort a;\n#endif\n};");
  write("flags.rsp", "\xef\xbb\xbf-O1\r\n@more.rsp\r\n");
  write("more.rsp", "'-DWIDE'");
  for (const char* flag : {"@flags.rsp", "-Wp,-DOTHER,-DWIDE", "--define-macro=WIDE",
                           "--define-macro WIDE", "-Xpreprocessor -DWIDE"}) {
    const std::string database = write_database("s.c", fmt::format("cc {} -c s.c", flag));
    EXPECT_EQ(named(list_json(database), "s")["size"], 24) << flag;
  }
  write("unbuilt.c", "does not compile");
  EXPECT_THAT(list({path()}).errors, HasSubstr("left out 1 source"));
  write("more.rsp", "@flags.rsp");
  write_database("s.c", "cc @flags.rsp -c s.c");
  EXPECT_THAT(refusal([&] { show(source, "s"); }), HasSubstr("over 100"));
  write_database("s.c", "cc @gone.rsp -c s.c");
  EXPECT_THAT(refusal([&] { show(source, "s"); }), HasSubstr("gone.rsp, which is missing"));
  write_database("s.c", "");
  EXPECT_THAT(refusal([&] { show(source, "s"); }), HasSubstr("gives no command"));
}

TEST_F(Projects, ACrossCompilerThatIsMissingIsNotReplacedSilently) {
  const std::string source = write("s.c", "struct s { long a; };");
  write_database("s.c", "/opt/tools/m68k-unknown-elf-gcc -c s.c");
  EXPECT_THAT(refusal([&] { show(source, "s"); }), HasSubstr("m68k-unknown-elf-gcc"));
  EXPECT_EQ(show_json(source, "s", {.target = "i386", .compiler = "clang"})["size"], 4);
}

TEST_F(Projects, ADatabaseIsMentionedOnce) {
  write_database("s.c", "cc -DCOUNT=3 -c s.c");
  const Listing listing = list(
      {write("a.h", "struct a { char a[COUNT]; };"), write("b.h", "struct b { char a[COUNT]; };")});
  EXPECT_EQ(listing.errors,
            "2 files were compiled with the flags in " + path("compile_commands.json") + "\n");
}

TEST_F(Projects, GoListsEveryKindOfStruct) {
  const Json listing = list_json(input_case("go_kinds/..."));
  const std::map<std::string, int> lines{{"Wire", 7},     {"Generic[T]", 13},     {"Guarded", 19},
                                         {"f.local", 28}, {"Anon.(unnamed)", 36}, {"inTest", 2}};
  for (const auto& [name, line] : lines) {
    const Json record = named(listing, "kinds." + name);
    EXPECT_EQ(record["line"], line) << name;
    EXPECT_EQ(record["best_size"], record["size"].get<int>() - 8) << name;
  }
  const Json scanned = named(listing, "kinds.Ptr");
  EXPECT_EQ(scanned["gc_scan_bytes"], 8008);
  EXPECT_EQ(scanned["best_gc_scan_bytes"], 8);
  EXPECT_THAT(scanned["gc_orders"][0]["held_back"].dump(), HasSubstr("buf must stay 8-aligned"));
}

TEST_F(Projects, GoPackagesAreReadApart) {
  const std::string waste = "struct{ a bool; b *int; c bool }\n";
  write("go.mod", "module example.com/m\ngo 1.18\n");
  write("a/util/a.go", "package util\nfunc print(string) {}\ntype T " + waste);
  write("b/util/b.go", "package util\ntype T " + waste +
                           "type Box[V any] struct{ v V }\n// splitline:ignore\ntype Wire " +
                           waste);
  write("only/a_test.go",
        "package only_test\nimport \"testing\"\ntype T struct{ t testing.BenchmarkResult }");
  write("broken/a.go", "package broken\ntype T struct{ a unknown }");
  const Listing listing = list({path("...")}, {.max_waste = 0});
  EXPECT_EQ(listing.status, 2);
  EXPECT_THAT(listing.out, AllOf(HasSubstr("m/a/util.T"), HasSubstr("m/b/util.T"),
                                 HasSubstr("Box[V=any]"), HasSubstr("only_test.T")));
  EXPECT_THAT(listing.errors, AllOf(HasSubstr("m/broken does not compile"),
                                    HasSubstr("a.go:3: error"), Not(HasSubstr("Wire"))));
  const Listing standard = list({"sync", "os", "reflect", "syscall", "runtime"});
  EXPECT_EQ(standard.status, 0) << standard.errors;
  EXPECT_THAT(standard.out,
              AllOf(HasSubstr("sync.Mutex"), HasSubstr("os.File"), HasSubstr("reflect.Value"),
                    HasSubstr("syscall.Stat_t"), HasSubstr("runtime.hchan")));
}

// `go list` gives no compiled files for such a package, and may give no error either.
TEST_F(Projects, AGoPackageWithABrokenImportFailsTheGate) {
  write("go.mod", "module m\ngo 1.18\n");
  write("good/a.go", "package good\ntype T struct{ a int }");
  write("native/a.go", "package native\n// #include <missing.h>\nimport \"C\"\n");
  write("user/a.go", "package user\nimport _ \"m/native\"\ntype T struct{ a int }");
  write("lacking/a.go", "package lacking\nimport _ \"m/missing\"\ntype T struct{ a int }");
  const Listing listing = list({path("...")}, {.max_waste = 0});
  EXPECT_EQ(listing.status, 2);
  EXPECT_THAT(listing.out, HasSubstr("good.T"));
  for (const std::string name : {"m/native", "m/user", "m/lacking"})
    EXPECT_THAT(listing.errors, HasSubstr(name + " does not compile"));
}

TEST_F(Projects, AGoTypeIsFoundUnderEachOfItsNames) {
  write("a.go", R"(package p
import "sync"
type A struct { a bool; b *int; c bool }
type B A
type C = B
type Lock sync.Mutex)");
  for (const char* name : {"B", "p.B", "C"}) {
    const Json shown = show_json(path(), name);
    EXPECT_EQ(shown["name"], "p.A") << name;
    EXPECT_EQ(shown["uses_checked"], true) << name;
  }
  EXPECT_EQ(show_json(path(), "Lock")["size"], 8);
  EXPECT_EQ(list_json(path()).size(), 1);
}

TEST_F(Projects, AGenericGoAliasIsTheStructThatItNames) {
  if (!run_command({{"go", "list", "-f", "{{context.ReleaseTags}}", "unsafe"}})
           .output.contains("go1.24"))
    GTEST_SKIP() << "generic aliases need Go 1.24";
  write("go.mod", "module m\ngo 1.24\n");
  write("a.go", R"(package p
type Pair[T any] struct { a bool; v T; c bool }
type Alias[T any] = Pair[T])");
  EXPECT_EQ(show_json(path(), "Alias[int16]")["size"], 6);
  EXPECT_EQ(show_json(path(), "Alias[int64]")["size"], 24);
}

TEST_F(Projects, AGateNamesTheGoFilesThatTagsLeaveOut) {
  const std::string tagged =
      "//go:build extra\n\npackage p\ntype W struct{ a bool; b *int; c bool }\n";
  write("go.mod", "module example.com/m\ngo 1.18\n");
  write("a.go", "package p\ntype T struct{ a int }\n");
  for (const char* name : {"beside.go", "alone/all.go", "testdata/data.go"}) write(name, tagged);
  const Listing listing = list({path("...")}, {.max_waste = 0});
  EXPECT_EQ(listing.status, 0);
  EXPECT_THAT(listing.errors, AllOf(HasSubstr("2 Go files"), HasSubstr("beside.go"),
                                    HasSubstr("alone/all.go"), HasSubstr("-tags")));
  EXPECT_EQ(list({path("...")}, {.max_waste = 0, .excluded = {"beside|alone"}}).errors, "");
  const Listing all = list({path("...")}, {.max_waste = 0}, {.flags = {"-tags", "extra"}});
  EXPECT_EQ(all.status, 1);
  EXPECT_THAT(all.errors, Not(HasSubstr("Left out")));
}

TEST_F(Projects, GoMirrorsOfCGetNoAdvice) {
  write("a.go", R"(package p
// struct s { char a; long b; char c; };
import "C"
type Holder struct { a bool; s C.struct_s; b bool }
type Mirror C.struct_s
type Copy struct { a int8; b C.long; c C.char })");
  const Json listing = list_json(path());
  EXPECT_EQ(named(listing, "p.Holder")["safe_size"], 32);
  EXPECT_THAT(named(listing, "p.Copy")["no_advice"].dump(), HasSubstr("mirrors"));
  EXPECT_THAT(show_json(path(), "Mirror")["no_advice"].dump(), HasSubstr("mirrors"));
}

TEST_F(Projects, RustModulesAreGated) {
  const Listing listing = list({input_case("rust_modules/lib.rs")}, {.max_waste = 0});
  EXPECT_EQ(listing.status, 1);
  EXPECT_THAT(listing.errors, HasSubstr("wire.rs:1: error: lib::wire::Waste"));
}

TEST_F(Projects, CargoGivesFeaturesAndDependencies) {
  if (!is_installed("cargo")) GTEST_SKIP() << "cargo is not installed";
  shell(folder_, "cp -r \"$CASES\"/input/rust_features app");
  EXPECT_EQ(show_json(path("app/src/lib.rs"), "Node")["size"], 24);
  write("app/Cargo.toml",
        read_text(path("app/Cargo.toml")) + "[dependencies]\nwords={path=\"../words\"}\n");
  write("app/src/main.rs", "struct Own(words::Word, features::Node);\nfn main() {}");
  write("words/Cargo.toml", "[package]\nname=\"words\"\nversion=\"0.1.0\"\n");
  write("words/src/lib.rs", "pub struct Word(pub u64);");
  const Json listing = list_json(path("app/Cargo.toml"), {.flags = {"--no-default-features"}});
  EXPECT_EQ(listing.size(), 2);
  EXPECT_EQ(named(listing, "features::Own")["size"], 16);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("app")), {}), 2);
}

TEST(Inputs, RustGenericsTakeAnyArgument) {
  EXPECT_EQ(show_json(input_case("generic_only.rs"), "Slot<u32>")["size"], 24);
  for (const auto& [type, size] :
       {std::pair{"Slot<[u8; 4]>", 24}, {"Slot<(u8, u8)>", 24}, {"Slot<Vec<u8>>", 40}})
    EXPECT_EQ(show_json(input_case("generic_arguments.rs"), type)["size"], size) << type;
}

TEST(Inputs, ATypedefRaisesOnlyTheAlignment) {
  const Json late =
      show_json(input_case("typedef_alignment.c"), "Late", {.compile_commands = "none"});
  EXPECT_EQ(late["align"], 32);
  EXPECT_EQ(late["size"], 24);
}

TEST(Inputs, DeclaratorsAreShownAsDeclared) {
  for (const char* compiler : {"g++", "clang++"}) {
    const Json fields = show_json(
        input_case("declarators.cpp"), "S",
        {.compiler = compiler, .compile_commands = "none", .flags = {"-std=c++17"}})["fields"];
    EXPECT_EQ(named(fields, "moving")["type"], "int (Host::*)() &&") << compiler;
    EXPECT_EQ(named(fields, "quiet")["type"], "void (*)() noexcept") << compiler;
    EXPECT_EQ(named(fields, "method")["type"], "int (Host::*)(int) const") << compiler;
  }
}

TEST_F(Projects, ClangsNewerFormsAreRead) {
  write("bits.c", "struct s { char a; _BitInt(128) b; char c; _BitInt(128) d; } v;");
  write("box.cpp",
        "template <class T, int N> struct Box { T v[N]; struct In { T t; } in; };\nBox<long, 2> a; "
        "Box<Box<short, 1>*, 3> b;");
  shell(
      folder_,
      "clang --target=x86_64-linux-gnu -g -c bits.c; clang -g -gsimple-template-names -c box.cpp");
  EXPECT_EQ(show_json(path("bits.o"), "s")["safe_size"], 40);
  EXPECT_EQ(show_json(path("box.o"), "Box<long, 2>")["size"], 24);
  EXPECT_EQ(show_json(path("box.o"), "Box<Box<short, 1>*, 3>::In")["size"], 8);
}

}  // namespace
}  // namespace splitline::tools
