// Plain loops in Go, built as a C library so that the sampler can call them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/structs/plain/dialect.h"

namespace splitline::structs {
namespace {

using layouts::TypeTree;

// A loop that straddles a boundary of the CPU's instruction fetch can take half as long again, and
// Go cannot align loops. So each has copies at different offsets, and each visit runs one of them.
// Running them all in one visit would overfill the branch predictor.
constexpr size_t kCopies = 8;

// The blank variables let a body use these packages or not.
constexpr const char* kGoPrelude = R"(package main

import "C"
import (
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"
)

var _, _, _ = math.Abs, bits.Len, atomic.AddInt64

type splitlineJob struct {
	arrays                            *[1 << 16]unsafe.Pointer
	order                             *uint32
	count, cursor, copyDistance, zero uint64
	x                                 float64
	n                                 int64
	draw                              uint64
	failure                           [256]byte
}

var splitlineFiller [16]uint32

func main() {}
)";

std::string go_type(const TypeTree& value) {
  switch (value.kind) {
    case TypeTree::Kind::boolean:
      return "bool";
    case TypeTree::Kind::signed_integer:
      return fmt::format("int{}", 8 * value.size);
    case TypeTree::Kind::unsigned_integer:
      return fmt::format("uint{}", 8 * value.size);
    case TypeTree::Kind::floating:
      return fmt::format("float{}", 8 * value.size);
    case TypeTree::Kind::array:
      return fmt::format("[{}]{}", value.size / value.inner[0].size, go_type(value.inner[0]));
    case TypeTree::Kind::record: {
      std::string members;
      for (const TypeTree& member : padded_members(value))
        members += member.name + " " + go_type(member) + "; ";
      return "struct { " + members + "}";
    }
    default:
      break;
  }
  // A 32-bit target's pointers are only bytes here.
  if (value.align == sizeof(void*)) {
    if (value.kind == TypeTree::Kind::pointer) return "*byte";
    if (value.kind == TypeTree::Kind::go_string) return "string";
    if (value.kind == TypeTree::Kind::go_slice) return "[]" + go_type(value.inner[0]);
  }
  return fmt::format("[{}]byte", value.size);
}

// `fillers` is a number of stores that move the loop's code along.
std::string go_pass(size_t number, const PlainLoop& loop, size_t fillers) {
  std::string filler;
  for (size_t i = 0; i < fillers; ++i) filler += fmt::format("\tsplitlineFiller[{}] = 1\n", 2 * i);
  const bool in_order = loop.visits == Visits::in_order;
  const char* star = loop.through_pointers ? "*" : "";
  std::string types;
  std::string parameters;
  std::string arguments;
  std::string elements;
  for (const PlainArray& array : loop.arrays) {
    const size_t part = array.part;
    const std::string type = fmt::format("splitlineType{}_{}", number, part);
    types += fmt::format("type {0} = {1}\n\nvar _ [{2}]byte = [unsafe.Sizeof(*new({0}))]byte{{}}\n",
                         type, go_type(array.stored()), array.element.size);
    const auto pass_slice = [&](const char* name, const char* distance) {
      parameters += fmt::format("{}{} []{}{}, ", name, part, star, type);
      arguments +=
          fmt::format("unsafe.Slice((*{}{})(unsafe.Add(job.arrays[{}], {})), job.count){}, ", star,
                      type, part, distance, in_order ? "[from:to]" : "");
    };
    pass_slice("sl_array", "0");
    if (loop.copies) {
      pass_slice("sl_copy", "job.copyDistance");
      elements += fmt::format("\t\tsl_copy{0}[sl_at] = sl_array{0}[sl_at]\n", part);
    } else if (!array.variable.empty()) {
      elements += fmt::format("\t\t{0} := {1}sl_array{2}[sl_at]\n", array.variable,
                              loop.through_pointers ? "" : "&", part);
    }
  }
  const std::string head =
      in_order ? fmt::format("for sl_at := range sl_array{} {{", loop.arrays[0].part)
               : "for _, sl_at := range sl_order {";
  return fmt::format(
      R"(
{types}
//go:noinline
func splitlineLoop{number}({parameters}sl_order []uint32, sl_zero uint32) (x float64, n int64) {{
{filler}	{head}
{waiting}{elements}		{{
//line {file}:1:1
{body}
//line loops.go:1:1
		}}
	}}
	return x, n
}}

func splitlinePass{number}(job *splitlineJob, from, to uint64) {{
	x, n := splitlineLoop{number}({arguments}{order}, uint32(job.zero))
	job.x += x
	job.n += n
}}
)",
      fmt::arg("types", types), fmt::arg("filler", filler), fmt::arg("number", number),
      fmt::arg("parameters", parameters), fmt::arg("head", head), fmt::arg("elements", elements),
      fmt::arg("arguments", arguments),
      fmt::arg("waiting", loop.visits == Visits::dependent
                              ? "\t\tsl_at += uint32(math.Float64bits(x)^uint64(n)) & sl_zero\n"
                              : ""),
      fmt::arg("order", in_order ? "nil" : "unsafe.Slice(job.order, job.count)[from:to]"),
      fmt::arg("file", loop.from_user ? kUserLoopFile : "loops.go"), fmt::arg("body", loop.body));
}

class GoDialect final : public Dialect {
 public:
  explicit GoDialect(Toolchain toolchain) : toolchain_(std::move(toolchain)) {
    if (toolchain_.compiler.empty()) toolchain_.compiler = {"go"};
  }

  [[nodiscard]] std::string to_double(const std::string& value) const override {
    return "float64(" + value + ")";
  }
  [[nodiscard]] std::string to_integer(const std::string& value) const override {
    return "int64(" + value + ")";
  }
  [[nodiscard]] std::string repeat(uint64_t count, const std::string& statement) const override {
    return fmt::format("for k := 0; k < {}; k++ {{ {} }};", count, statement);
  }

  [[nodiscard]] std::vector<std::string> flags() const override {
    std::vector<std::string> chosen;
    for (const std::string& flag : toolchain_.flags) {
      if (flag.starts_with("-gcflags=")) chosen.push_back(flag);
    }
    return chosen;
  }

  std::vector<Command> prepare_build(const std::vector<PlainLoop>& loops, const TempDir& folder,
                                     const std::filesystem::path& library) override {
    std::string source = kGoPrelude;
    std::string passes;
    for (size_t i = 0; i < loops.size() * kCopies; ++i) {
      source += go_pass(i, loops[i / kCopies], i % kCopies);
      passes += fmt::format("splitlinePass{}, ", i);
    }
    source += fmt::format(R"(
var splitlinePasses = [...]func(*splitlineJob, uint64, uint64){{{1}}}

//export {0}
func {0}(loop uint64, pointer unsafe.Pointer, elements uint64) {{
	job := (*splitlineJob)(pointer)
	defer func() {{
		if cause := recover(); cause != nil {{
			text := "panic"
			if failure, ok := cause.(error); ok {{
				text = failure.Error()
			}}
			copy(job.failure[:len(job.failure)-1], text)
		}}
	}}()
	pass := splitlinePasses[loop*{2}+job.draw%{2}]
	for elements != 0 {{
		from, to := job.cursor, job.cursor+elements
		job.cursor = to
		if to >= job.count {{
			to, job.cursor = job.count, 0
		}}
		pass(job, from, to)
		elements -= to - from
	}}
}}
)",
                          kPlainKernelSymbol, passes, kCopies);
    folder.write("loops.go", source);
    Command command{
        .words = toolchain_.compiler,
        .directory = folder.path(),
        .environment = {"CGO_ENABLED=1", "GO111MODULE=off", "GOOS=", "GOARCH=", "GOFLAGS="}};
    command.words.emplace_back("build");
    for (std::string& flag : flags()) command.words.push_back(std::move(flag));
    command.words.insert(command.words.end(),
                         {"-buildmode=c-shared", "-ldflags=-s -w", "-o", library, "loops.go"});
    return {command};
  }

  [[nodiscard]] Command version_command() const override {
    return {{toolchain_.compiler.front(), "version"}};
  }

 private:
  Toolchain toolchain_;
};

}  // namespace

std::unique_ptr<Dialect> go_dialect(const Toolchain& toolchain) {
  return std::make_unique<GoDialect>(toolchain);
}

}  // namespace splitline::structs
