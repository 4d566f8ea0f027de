#include <fmt/format.h>

#include <random>

#include "bench/sources/patch/tests/support.h"

namespace splitline::patch {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* kWasteful = "struct S {\n\tchar a; // one\n\tlong b;\n\tchar c;\n};\n";
const std::string kGoWaste = " struct { A bool; B int; C bool }\n";

TEST(Project, AFileThatIsNotCompiledHoldsOnlyWhatItNames) {
  const std::string other =
      "struct T { char a; long b; char c; };\nextern struct T all[];\n#define FIRST all[0]\n";
  for (const std::string name : {"windows.c", "skipped/b.c", "words.gperf", "inline.tpp"}) {
    Trial trial("s.h", kWasteful + other);
    trial.add("a.c", "#include \"s.h\"\n");
    trial.add(name, "#include <windows.h>\n#include \"s.h\"\nvoid f(void) { Send(&FIRST); }\n");
    const auto verdicts = trial.patch({.excluded = {"skipped"}});
    EXPECT_EQ(verdicts.at("S").new_size, 16U) << name;
    EXPECT_THAT(verdicts.at("T").reasons, Contains(HasSubstr(name + ":3: this file may use it")));
  }
}

TEST(Project, AFileThatIsNotCompiledMayPassAnyAddress) {
  Trial trial("a.c", kWasteful + std::string("long b_of(void* p) { return ((struct S*)p)->b; }\n"
                                             "long f(struct S* s) { return b_of(s); }\n"));
  trial.add("b.c", "#include <windows.h>\nlong g(void) { return b_of(Receive()); }\n");
  EXPECT_THAT(trial.patch().at("S").order, testing::IsEmpty());
  trial.add("b.c", "");
  EXPECT_EQ(trial.patch({.paths = {trial.path("a.c")}}).at("S").new_size, 16U);
}

TEST(Project, TextForOtherCodeOrFromAGeneratorHolds) {
  Trial trial("s.h", kWasteful + std::string("#define S_INIT {1, 2, 3}\n"));
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("s.h:6: this macro")));
  const std::string use = "#include \"s.h\"\nstruct S s = S_INIT, t = {4, 5};\n";
  trial.add("a.c", "/* Do NOT edit. */\n" + use);
  EXPECT_THAT(trial.patch().at("S").reasons,
              Contains(HasSubstr("a.c:1: this file would have to change")));
  trial.add("a.c", use);
  EXPECT_EQ(trial.patch().at("S").new_size, 16U);
}

TEST(Project, TextThatAMacroQuotesHolds) {
  const std::string c = R"(#include <stdio.h>
    #define TEXT(...) #__VA_ARGS__
    #define EXPANDED(...) TEXT(__VA_ARGS__)
    #define SHOW(...) printf("%s %ld\n", #__VA_ARGS__, (__VA_ARGS__).b)
    #define JOINED(label, ...) printf(label #__VA_ARGS__ "%ld\n", (__VA_ARGS__).b)
    #define PLAIN(...) printf("%d, %ld\n", 0, (__VA_ARGS__).b)
    #define PASTED(verb, ...) verb##OW(__VA_ARGS__)
    #define DEFINE(...) __VA_ARGS__; const char* schema = #__VA_ARGS__
    struct Direct { char a; long b; char c; };
    struct Joined { char a; long b; char c; };
    struct Pasted { char a; long b; char c; };
    struct InBody { char a; long b; char c; };
    struct Expanded { char a; long b; char c; };
    struct ShrinkPlain { char a; long b; char c; };
    struct ShrinkNamed { char a; long b; char c; };
    DEFINE(struct Defined { char a; long b; char c; });
    #define BODY() SHOW((struct InBody){1, 2, 3})
    #define VALUES {1, 2, 3}
    #define NAMED (struct ShrinkNamed){1, 2, 3}
    int main(void) {
      SHOW((struct Direct){1, 2, 3});
      JOINED("is ", (struct Joined){1, 2, 3});
      PASTED(SH, (struct Pasted){1, 2, 3});
      BODY();
      struct Expanded expanded = VALUES;
      printf("values " EXPANDED(VALUES) "%ld %s\n", expanded.b, schema);
      PLAIN((struct ShrinkPlain){1, 2, 3});
      SHOW(NAMED);
    })";
  const std::string cpp = R"(#include <cstdio>
    #define RUN(...) std::puts(#__VA_ARGS__); __VA_ARGS__
    struct Listed { char a; long b; char c; };
    struct Bound { char a; long b; char c; };
    int main() {
      RUN(Listed listed{1, 2, 3});
      Bound bound{};
      RUN(auto [a, b, c] = bound);
    })";
  for (const auto& [name, source, count] :
       {std::tuple("s.c", c, 8U), std::tuple("s.cpp", cpp, 2U)}) {
    Trial trial(name, source);
    const std::string before = trial.run(name);
    const auto verdicts = trial.patch();
    EXPECT_EQ(verdicts.size(), count);
    for (const auto& [type, verdict] : verdicts) {
      if (type.starts_with("Shrink")) {
        EXPECT_EQ(verdict.new_size, 16U) << type << testing::PrintToString(verdict.reasons);
      } else {
        EXPECT_THAT(verdict.reasons, Contains(HasSubstr("into a string"))) << type;
      }
    }
    EXPECT_EQ(trial.run(name), before);
  }
}

TEST(Project, ExcludedTypesAndForeignHeadersStay) {
  Trial trial("library/s.h", kWasteful);
  trial.add("src/a.c", "#include \"../library/s.h\"\nstruct T { char a; long b; char c; };\n");
  const auto verdicts = trial.patch({.paths = {trial.path("src")}, .excluded = {"^T$"}});
  EXPECT_FALSE(verdicts.contains("T"));
  EXPECT_THAT(verdicts.at("S").reasons, Contains(HasSubstr("outside the folders given")));
}

TEST(Project, ADeletedConstructorLeavesAnAggregateInCpp17) {
  Trial trial("s.cpp", "struct S { S() = delete; char a; long b; char c; };\nS s{1, 2, 3};\n");
  trial.patch({.input = {.flags = {"-std=c++17"}}, .type = "S", .order = {"b"}});
  EXPECT_THAT(trial.text("s.cpp"), HasSubstr("s{2, 1, 3}"));
}

TEST(Project, IsReadInTheStandardThatItsCompilerAssumes) {
  Trial c("s.c",
          "struct S { bool a; long b; char c; };\nstruct S s = {true, 2, 3}, *p = nullptr;\n");
  c.patch({.type = "S", .order = {"b"}});
  EXPECT_THAT(c.text("s.c"), HasSubstr("{.a = true, .b = 2, .c = 3}"));
  Trial cpp("s.cpp", "struct S { char a; long b; char c; };\nS s(1, 2, 3);\n");
  cpp.patch({.type = "S", .order = {"b"}});
  EXPECT_THAT(cpp.text("s.cpp"), HasSubstr("s(2, 1, 3)"));
}

TEST(Project, AFunctorThatOnlyTheLibraryCallsMaySeeBytes) {
  Trial trial(
      "s.cpp",
      "#include <set>\n" + std::string(kWasteful) +
          "struct Less {\n  template <class T> bool operator()(const T& x, const T& y) const {\n"
          "    return *(const char*)&x < *(const char*)&y;\n  }\n};\n"
          "void add(std::set<S, Less>& all, S s) { all.insert(s); }\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("s.cpp:8: generic code")));
}

TEST(Project, AStringOutlivesTheFieldThatMayUseIt) {
  Trial trial("s.cpp",
              "#include <string>\nstruct Log { ~Log(); const char* name; };\nLog::~Log() {}\n"
              "struct S { std::string name; Log log; };\n");
  EXPECT_THAT(trial.patch({.type = "S", .order = {"log"}}).at("S").reasons,
              Contains(HasSubstr("destroyed")));
}

TEST(Project, AUseInAnotherFileIsMendedOrHolds) {
  Trial trial("s.h", kWasteful);
  trial.add("a.c", "#include \"s.h\"\nstruct S s = {1, 2};\n");
  trial.add("b.c", "struct S;\nint peek(struct S* s) {\n  return *(char*)s;\n}\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("b.c:3: ")));
  trial.add("b.c", "#include <missing.h>\nstruct S t = {1};\n");
  EXPECT_THAT(trial.patch().at("S").reasons,
              Contains(HasSubstr("b.c:2: this file may use it, and clang cannot read it")));
  trial.add("b.c", "#include \"s.h\"\nvoid send(struct S*);\nvoid f(struct S* s) { send(s); }\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("send, which is not defined")));
  trial.add("c.c", "#include \"s.h\"\nvoid send(struct S* s) { s->a = 1; }\n");
  EXPECT_TRUE(trial.patch().at("S").is_public);
  EXPECT_THAT(trial.text("a.c"), HasSubstr("{.a = 1, .b = 2}"));
}

TEST(Project, GoLooksThroughTheWholeModule) {
  Trial trial("go.mod", "module m\n\ngo 1.18\n");
  trial.add("a/a.go",
            "package a\ntype S struct { A bool; B int; C bool }\ntype T struct { A bool; B int; C "
            "bool }\n");
  trial.add("a/u.go", "package a\ntype U struct { A bool; B int; C bool }\n");
  trial.add("c/c_windows.go", "package c\nimport \"m/a\"\nvar u = a.U{true, 1, true}\n");
  trial.add("a/a_windows.go", "package a\nvar t = T{true, 1, true}\n");
  trial.add("b/b_test.go", "package b\nimport \"m/a\"\nvar s = a.S{true, 1, true}\n");
  const auto verdicts = trial.patch({.paths = {trial.path("a")}});
  EXPECT_THAT(verdicts.at("U").reasons, Contains(HasSubstr("c_windows.go:3: ")));
  EXPECT_THAT(verdicts.at("T").reasons, Contains(HasSubstr("a_windows.go:2: ")));
  EXPECT_THAT(trial.text("b/b_test.go"), HasSubstr("a.S{A: true, B: 1, C: true}"));
}

TEST(Project, GoThatIsNotBuiltHoldsAllThatItsNamesLeadTo) {
  std::string types = "package m\n";
  const std::vector<std::string> held{"Key",      "InArray", "InSlice", "Parameter",
                                      "Argument", "Dumped",  "Linked"};
  for (const std::string& name : held) types += fmt::format("type {}{}", name, kGoWaste);
  Trial trial("go.mod", "module m\n\ngo 1.18\n");
  trial.add("a.go", types + "type Unrelated" + kGoWaste + R"(
    type Table map[Key]int
    type Holder struct { all [2]InArray; last byte }
    type Bag struct { Items []InSlice; hidden *Unrelated }
    type Box[T any] struct { p *T }
    func use(Parameter) {}
    func run() { dump(Dumped{}) }
    var box Box[Argument]
    var _ = Unrelated{}
    //go:linkname state other.state
    var state Linked)");
  trial.add("dump_linux.go", "package m\nfunc dump(any) {}\n");
  trial.add("dump_windows.go", R"(package m
    var _ = Table{{true, 1, true}: 1}
    func dump(v any) {
      binary.Write(out, order, v)
      json.Marshal(Bag{})
      use(struct { A bool; B int; C bool }{})
      send(unsafe.Offsetof(Holder{}.last), unsafe.Offsetof(box.p.B))
    })");
  trial.add("asm/a.go", "package asm\nvar state InAssembly\ntype InAssembly" + kGoWaste);
  trial.add("asm/a_s390x.s", "");
  const auto verdicts = trial.patch();
  for (const std::string& name : held) {
    EXPECT_THAT(verdicts.at(name).reasons,
                Contains(HasSubstr(name == "Linked" ? "linked in" : "dump_windows.go")));
  }
  EXPECT_THAT(verdicts.at("InAssembly").reasons, Contains(HasSubstr("a_s390x.s")));
  EXPECT_EQ(verdicts.at("Unrelated").new_size, 16U);
}

TEST(Project, GoThatDoesNotCompileHoldsWhatItNames) {
  Trial trial("go.mod", "module m\n\ngo 1.18\n");
  trial.add("a/a.go", "package a\ntype S" + kGoWaste + "type T" + kGoWaste + "type U" + kGoWaste);
  trial.add("log/log.go", "package log\nimport \"m/missing\"\nvar Out missing.Encoder\n");
  trial.add("b/b.go", R"(package b
    import ("m/a"; "m/log")
    func f() { log.Out.Encode(a.S{}) })");
  auto verdicts = trial.patch({.type = "S"});
  EXPECT_THAT(verdicts.at("S").reasons, Contains(HasSubstr("b.go:3: ")));

  trial.add("a/broken.go", "package a\nvar t, x = T{true, 1, true}, notGeneratedYet\n");
  verdicts = trial.patch({.paths = {trial.path("a/a.go")}});
  EXPECT_THAT(verdicts.at("S").reasons, Contains(HasSubstr("b.go:3: ")));
  EXPECT_THAT(verdicts.at("T").reasons, Contains(HasSubstr("broken.go:2: ")));
  EXPECT_EQ(verdicts.at("U").new_size, 16U);
}

TEST(Project, AGoScriptIsPatchedAlone) {
  Trial trial("a.go", "package p\ntype S int\n");
  trial.add("script.go", "//go:build ignore\n\npackage main\nfunc main() {}\ntype S" + kGoWaste);
  EXPECT_EQ(trial.patch({.paths = {trial.path("script.go")}}).at("S").new_size, 16U);
}

TEST(Project, AnExcludedCFileIsNotMended) {
  Trial trial("s.h", kWasteful);
  trial.add("ours.c", "#include \"s.h\"\n#include \"theirs/table.h\"\n");
  trial.add("theirs/table.h", "struct S s = {1, 2, 3};\n");
  EXPECT_THAT(trial.patch({.excluded = {"theirs"}}).at("S").order, testing::IsEmpty());
  EXPECT_EQ(trial.text("theirs/table.h"), "struct S s = {1, 2, 3};\n");
}

TEST(Project, AnExcludedGoFileIsNotMended) {
  Trial trial("go.mod", "module m\n\ngo 1.18\n");
  trial.add("a.go", "package m\ntype S" + kGoWaste +
                        "type Alias = struct { X bool; Y int; Z bool }\nfunc F() { type Local" +
                        kGoWaste + "}\n");
  trial.add("theirs/b.go", "package theirs\nimport \"m\"\nvar s = m.S{true, 1, true}\n");
  const auto verdicts = trial.patch({.excluded = {"theirs"}});
  EXPECT_THAT(verdicts.at("S").reasons, Contains(HasSubstr("b.go:3: this file would have to")));
  EXPECT_TRUE(verdicts.at("Alias").is_public);
  EXPECT_FALSE(verdicts.at("Local").is_public);
}

TEST(Project, GoTrustsAnInterfaceThatOnlyTheProjectImplements) {
  Trial trial(
      "s.go",
      "package p\ntype S struct { a bool; b int; c bool }\ntype Store interface { Put(any) }\n"
      "func f(store Store) { store.Put(S{}) }\n");
  EXPECT_EQ(trial.patch().at("S").new_size, 16U);
}

TEST(Project, ALibraryMayEncodeWhatAGoFunctionReturns) {
  Trial trial(
      "s.go",
      "package p\nimport \"sync\"\nimport \"expvar\"\ntype S struct { A bool; B int; C bool }\n"
      "var pool = sync.Pool{New: func() any { return 1 }}\n"
      "var shown = expvar.Func(func() any { return S{} })\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("s.go:6: ")));
}

TEST(Project, AHeaderMayServeCAndCpp) {
  Trial trial("s.h",
              "#include <stdbool.h>\nstruct S { bool a; struct S* b; char c; int (*d)(void); };\n");
  trial.add("a.c", "#include \"s.h\"\n");
  trial.add("b.cpp", "#include \"s.h\"\n");
  EXPECT_EQ(trial.patch().at("S").new_size, 24U);
}

TEST(Project, AFileMayBeIncludedTwice) {
  Trial trial("twice.inc",
              "#if defined(A)\nextern struct S x;\n#elif defined(B)\nextern struct S y;\n#endif\n");
  trial.add("s.c", kWasteful + std::string("#include \"twice.inc\"\n#include \"twice.inc\"\n"));
  EXPECT_EQ(trial.patch().at("S").new_size, 16U);
}

TEST(Project, UnsafeRustHoldsItsCrate) {
  Trial trial("lib.rs", "mod wire;\n#[repr(C)]\npub struct S { a: u8, b: u64, c: u8 }\n");
  trial.add("wire.rs",
            "pub fn bytes(s: crate::S) -> [u8; 24] {\n  unsafe { std::mem::transmute(s) }\n}\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("wire.rs:2: ")));
  trial.add("wire.rs", "");
  EXPECT_EQ(trial.patch().at("S").new_size, 16U);
}

TEST(Project, RustPrintsTheErrorOfMain) {
  Trial trial("main.rs",
              "#[derive(Debug)]\n#[repr(C)]\nstruct S { a: u8, b: u64, c: u8 }\n"
              "fn main() -> Result<(), S> { Err(S { a: 1, b: 2, c: 3 }) }\n");
  EXPECT_THAT(trial.patch().at("S").reasons, Contains(HasSubstr("main.rs:4: ")));
}

TEST(Project, TheLastCheckLeavesOnlyTheStructThatFailsIt) {
  Trial trial("s.c",
              std::string(kWasteful) +
                  "struct T { char a; long b; char c; };\nenum { kSize = sizeof(struct T) };\n"
                  "_Static_assert(kSize == 24, \"\");\n");
  const auto verdicts = trial.patch();
  EXPECT_EQ(verdicts.at("S").new_size, 16U);
  EXPECT_THAT(verdicts.at("T").reasons, Contains(HasSubstr("the patched copy fails its check")));
}

TEST(Order, PassesTheJudgeAndNamesRealFields) {
  Trial trial("s.c", "struct S { char a; long b; char tail[]; };\n");
  const Verdict verdict = trial.patch({.type = "S", .order = {"tail"}}).at("S");
  EXPECT_THAT(verdict.order, testing::IsEmpty());
  EXPECT_THAT(verdict.reasons, Contains(HasSubstr("tail")));
  EXPECT_THROW(trial.patch({.type = "S", .order = {"x"}}), std::invalid_argument);
  EXPECT_THROW(trial.patch({.type = "S", .order = {"b", "b"}}), std::invalid_argument);
  EXPECT_THROW(trial.patch({.type = "Other"}), std::invalid_argument);
}

std::string with_stray_marks(std::string text, int count, std::mt19937& random) {
  const std::vector<std::string> marks{"{",         "}",    "(",  ")",  ",",     ";", "\n#if 0\n",
                                       "\n#else\n", "\\\n", "/*", "\"", "*",     "&", "...",
                                       "[",         "S",    ":",  "<",  "void*", "."};
  for (int i = 0; i < count; ++i)
    text.replace(random() % text.size(), random() % 8, marks[random() % marks.size()]);
  return text;
}

// One run reads many damaged packages, both for their layouts and for their uses.
TEST(Fuzz, BrokenGoNeverChangesWhatItMayUse) {
  const char* asked = std::getenv("SPLITLINE_SEEDS");
  const std::string rest = R"(
    type G[T any] struct { a bool; v [2]T `k:"v"`; *G[T]; c, d bool }
    type L struct { a bool; b any; c []map[L2]func(L) }
    type L2 [unsafe.Sizeof(G[int]{})]byte
    func (l *L) f(x ...any) (any, bool) {
      var k any
      for k = range l.c { l.f(k, unsafe.Offsetof(l.b), unsafe.Slice(&l.a, 1), L{true, 1, nil}) }
      return (*G[int])(unsafe.Pointer(l)), l.b == k.(any)
    })";
  Trial trial("go.mod", "module m\n\ngo 1.18\n");
  std::mt19937 random(0);
  std::string types = "package m\n";
  const int count = 40 * (asked != nullptr ? std::stoi(asked) : 1);
  for (int i = 0; i < count; ++i) {
    const std::string name = "S" + std::to_string(i);
    types += fmt::format("type {}{}", name, kGoWaste);
    trial.add(name + "/a.go", "package p\nimport (\"m\"; \"unsafe\")\nvar o = unsafe.Offsetof(m." +
                                  name + "{}.B)" + with_stray_marks(rest, 1 + i % 3, random));
  }
  trial.add("a.go", types);
  trial.add("cut/a.go", "package p\ntype T struct { a, b int; c,");
  const auto verdicts = trial.patch();
  for (int i = 0; i < count; ++i)
    EXPECT_THAT(verdicts.at("S" + std::to_string(i)).order, testing::IsEmpty()) << i;
}

// Stray marks in a second file, which clang reads as well as it can, and in a branch left out.
TEST(Fuzz, BrokenSourceNeverChangesWhatItMayUse) {
  const char* asked = std::getenv("SPLITLINE_SEEDS");
  for (const std::string name : {"uses.c", "uses.cpp"}) {
    const std::string whole =
        read_text(SPLITLINE_SOURCE_DIR "/bench/sources/patch/tests/cases/" + name);
    for (int seed = 0; seed < (asked != nullptr ? std::stoi(asked) : 1); ++seed) {
      std::mt19937 random(seed);
      const std::string text = with_stray_marks(whole + "\n@\n", 20, random);
      Trial trial("s.h", kWasteful);
      trial.add("good.c", "#include \"s.h\"\n");
      trial.add(name, "@\nstruct S s = {1, 2};\n" + text);
      EXPECT_THAT(trial.patch().at("S").order, testing::IsEmpty()) << name << " " << seed;
    }
  }
}

}  // namespace
}  // namespace splitline::patch
