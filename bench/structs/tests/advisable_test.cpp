// What `measure` may advise for real declarations, whichever layout is fastest.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "bench/sources/input.h"
#include "bench/structs/advice/choice.h"
#include "bench/structs/advice/layout_source.h"
#include "bench/structs/tests/support.h"
#include "bench/structs/usage_flags.h"
#include "layouts/candidates/allocator.h"
#include "layouts/rules/constraints.h"

namespace splitline::structs {
namespace {

using layouts::Candidate;
using layouts::Change;
using Names = std::vector<std::string>;

std::vector<Candidate> advisable(const UserStruct& user, const Names& hot = {},
                                 const Names& writers = {}, bool may_pack = false) {
  const std::vector<Candidate> all = layouts::candidates_of(
      {user.spec, usage_from_flags(user, hot, writers)}, {.permissions = {.packing = may_pack}});
  std::vector<Candidate> allowed;
  for (const Candidate* candidate : eligible_of(all, true)) allowed.push_back(*candidate);
  return allowed;
}

UserStruct advice_case(const std::string& file, const std::string& type) {
  const Names flags = file.ends_with(".h") && file != "queue.h" ? Names{} : Names{"-std=c++20"};
  return load_struct(case_path("advice/" + file), type, {.flags = flags});
}

bool any_packs(const std::vector<Candidate>& candidates) {
  return std::any_of(candidates.begin(), candidates.end(),
                     [](const Candidate& one) { return one.change == Change::packing; });
}

uint64_t offset_in(const layouts::Part& part, const std::string& name) {
  for (size_t i = 0; i < part.origins.size(); ++i) {
    if (part.spec.fields[i].name == name) return part.layout.offsets[i];
  }
  throw std::out_of_range(name);
}

TEST(Advisable, LayoutsKeepATrailingArrayLast) {
  for (const char* type : {"packet", "flex"}) {
    const auto candidates = advisable(advice_case("pinned.h", type), {"id,len"}, {}, true);
    EXPECT_FALSE(candidates.empty());
    for (const Candidate& candidate : candidates) {
      ASSERT_EQ(candidate.parts.size(), 1) << candidate.name;
      EXPECT_EQ(candidate.parts[0].spec.fields.back().name, "data") << candidate.name;
    }
  }
  for (const Candidate& candidate : advisable(advice_case("pinned.h", "packet"), {"id,data"}))
    EXPECT_EQ(candidate.parts.back().spec.fields.back().name, "data") << candidate.name;
}

TEST(Advisable, LayoutsKeepDeliberateDistances) {
  for (const auto& [type, distance] : {std::pair("padded", 64), std::pair("ring", 128)}) {
    const UserStruct user = advice_case("pinned.h", type);
    for (const Candidate& candidate : advisable(user, {"head,tail"}, {}, true)) {
      ASSERT_EQ(candidate.parts.size(), 1) << candidate.name;
      const layouts::Part& part = candidate.parts[0];
      EXPECT_NE(offset_in(part, "head") / 64, offset_in(part, "tail") / 64) << candidate.name;
    }
    const layouts::Part declared = part_of(user.spec, declared_order(user.spec));
    EXPECT_EQ(offset_in(declared, "tail"), distance);
  }
}

TEST(Advisable, LayoutsNeverPackALockOrAClass) {
  // Advice.NeverPacksALock takes every kind of lock through the same rule.
  EXPECT_FALSE(any_packs(advisable(advice_case("locks.h", "spin"), {}, {}, true)));
  EXPECT_FALSE(any_packs(advisable(advice_case("locks.hpp", "Str"), {}, {}, true)));
  // Nothing in its type shows that `refs` is used atomically, so only the flag guards it.
  const UserStruct builtin = advice_case("locks.h", "builtin");
  EXPECT_FALSE(any_packs(advisable(builtin)));
  EXPECT_TRUE(any_packs(advisable(builtin, {}, {}, true)));
}

TEST(Advisable, LayoutsOfASharedObjectAreOneStruct) {
  Names names;
  for (const Candidate& candidate : advisable(advice_case("queue.h", "Q"), {}, {"head/tail"})) {
    EXPECT_EQ(candidate.parts.size(), 1) << candidate.name;
    names.push_back(candidate.name);
  }
  EXPECT_THAT(names, testing::Contains("separated"));
}

struct Declaration {
  const char* file;
  const char* opening;
  const char* text;
};

// All the printed sources of one struct go into one file, where their names are numbered.
void expect_sources_to_compile_to_their_layouts(const Declaration& declared) {
  const TempDir folder;
  const std::string opening = declared.opening;
  const UserStruct user =
      load_struct(folder.write(declared.file, opening + declared.text), "S", {});
  std::vector<Candidate> candidates = advisable(user, {"b,d"}, {}, true);
  for (Candidate& candidate : advisable(user, {}, {"b/d"})) {
    if (candidate.change == Change::spacing) candidates.push_back(std::move(candidate));
  }
  EXPECT_GE(candidates.size(), 4);
  std::string source = opening;
  for (size_t i = 0; i < candidates.size(); ++i) {
    UserStruct renamed = user;
    renamed.record->name = fmt::format("S{}", i);
    source += fmt::format("{}\n", fmt::join(layout_source(renamed, candidates[i]), "\n"));
  }
  SCOPED_TRACE(source);
  sources::Input input(folder.write(declared.file, source), {}, true);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const std::vector<layouts::Part>& parts = candidates[i].parts;
    for (size_t part = 0; part < parts.size() && parts.size() <= 2; ++part) {
      const char* suffix = parts.size() == 1 ? "" : part == 0 ? "Hot" : "Cold";
      const layouts::Record real = input.find(fmt::format("S{}{}", i, suffix), 0).at(0);
      EXPECT_EQ(real.size, parts[part].layout.size) << real.name;
      for (const layouts::Placed& field : real.fields) {
        if (field.name.starts_with('_')) continue;
        EXPECT_EQ(field.offset, offset_in(parts[part], field.name)) << real.name;
      }
    }
  }
}

TEST(LayoutSource, CompilesToTheAdvisedLayoutInEachLanguage) {
  for (const Declaration& declared : std::initializer_list<Declaration>{
           {"s.c", "",
            "struct S { char a; double b; short c[41]; int d; void (*e)(int); char f; };"},
           {"s.cpp", "",
            "class S { char a; double b; short c[41]; public: int d; char* e; char f; };"},
           {"s.go", "package p\n",
            "type S struct { a byte; b *byte; c [41]int16; d int32; e string; f bool }"},
           {"s.rs", "",
            "#[repr(C)] pub struct S { a: u8, b: f64, c: [i16; 41], d: i32, f: bool }"}})
    expect_sources_to_compile_to_their_layouts(declared);
}

// Each program prints sizes, alignments and the bytes that such an object really takes.
void expect_heap_bytes(layouts::Language language, const std::string& printed) {
  std::istringstream rows(printed);
  int checked = 0;
  for (uint64_t size = 0, align = 0, distance = 0; rows >> size >> align >> distance; ++checked)
    EXPECT_EQ(layouts::heap_bytes(language, size, align), distance) << size << " " << align;
  EXPECT_GT(checked, 20);
}

TEST(HeapBytes, AreWhatMallocTakes) {
  const TempDir folder;
  folder.write("a.c", R"(#include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    static void probe(size_t size, size_t align) {
      if (fork() != 0) return (void)wait(0);
      char *first = 0, *last = 0;
      for (int i = 0; i <= 64; ++i) {
        last = align > 16 ? aligned_alloc(align, size) : malloc(size);
        if (i == 32) first = last;
      }
      printf("%zu %zu %td\n", size, align, (last - first) / 32);
      exit(0);
    }
    int main(void) {
      for (size_t size = 8; size <= 264; size += 8) probe(size, 8);
    #if !__GLIBC_PREREQ(2, 38)  // later ones reuse more of the spare ends
      for (size_t size = 64; size <= 256; size += 64) probe(size, 64);
    #endif
    })");
  expect_heap_bytes(layouts::Language::c, run_shell(folder, "gcc a.c && ./a.out"));
}

TEST(HeapBytes, AreWhatGoTakes) {
  const TempDir folder;
  // `append` rounds a new slice's capacity up to the allocator's size class.
  folder.write("a.go", R"(package main
    var kept []byte
    func main() {
      for size := 40; size < 40000; size += 8 + size/64*8 {
        kept = append([]byte(nil), make([]byte, size)...)
        println(size, 8, cap(kept))
      }
    })");
  expect_heap_bytes(layouts::Language::go, run_shell(folder, "go run a.go 2>&1"));
}

}  // namespace
}  // namespace splitline::structs
