#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "layouts/candidates/candidate.h"

// Loops as a programmer would write them, left to the user's own compiler.
namespace splitline::structs {

// The element of one array, with only the members that a loop names. The rest is padding to it.
struct PlainArray {
  size_t part = 0;
  layouts::TypeTree element;
  // By which the body names the element. It is empty for the arrays of a split layout, which the
  // body indexes where it needs them: each access then pays for its own bounds check, and no more.
  std::string variable;
  // The element is one bare number. Compilers must assume that two such arrays may overlap.
  bool is_column = false;

  [[nodiscard]] const layouts::TypeTree& stored() const {
    return is_column ? element.inner.front() : element;
  }
};

enum class Visits : uint8_t {
  in_order,
  shuffled,     // by a table of indices
  dependent,    // the same, but each index waits for `x` and `n`
  one_element,  // the first, again and again
};

// One loop over one candidate.
struct PlainLoop {
  std::vector<PlainArray> arrays;
  Visits visits = Visits::in_order;
  bool through_pointers = false;
  bool copies = false;     // each element to a second array, in place of a body
  bool from_user = false;  // the body is the user's, and the members are the struct's own
  std::string body;
};

// What the compiled loops work on. Each language's source repeats this struct.
struct PlainJob {
  std::byte** arrays = nullptr;  // by part: the first element, or a table of pointers
  const uint32_t* order = nullptr;
  uint64_t count = 0;
  uint64_t cursor = 0;
  uint64_t copy_distance = 0;
  uint64_t zero = 0;  // which no compiler can know
  // Each pass starts from 0, as a function of the user's would, and its sums are added here.
  double x = 0;
  int64_t n = 0;
  uint64_t draw = 0;                // chooses among the copies of a Go loop
  std::array<char, 256> failure{};  // Go: what a panic said
};

// Runs the loop of that index over the next `elements`, round and round from the job's cursor.
using PlainKernel = void (*)(uint64_t loop, PlainJob* job, uint64_t elements);

inline constexpr const char* kPlainKernelSymbol = "splitline_run";
// The file that compilers' messages name for the user's text.
inline constexpr const char* kUserLoopFile = "--loop";

}  // namespace splitline::structs
