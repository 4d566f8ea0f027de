#pragma once

#include <map>
#include <memory>

#include "bench/structs/tuned/traversal.h"

namespace splitline::structs {

// What the numbers of all elements add up to, in a form that is the same for every layout.
struct Contents {
  uint64_t integers = 0;
  std::map<uint64_t, double> reals;  // by the number's place in the declared struct
};

// A candidate's arrays, filled with seeded values that are valid for their types, and the same in
// every candidate. Integers and reals lie between 1 and 100, enums take their own values, and
// pointers lead to one block of zeros. Integers that a class keeps private are 0.
class Population {
 public:
  // `candidate` must outlive it. `paths` are what needs values.
  Population(const layouts::Candidate& candidate, const std::vector<layouts::FieldPath>& paths,
             const patterns::Traversal& traversal, patterns::Placement placement, uint64_t seed,
             bool huge_pages = false);

  // Aligned to a page, like the memory of a visit.
  [[nodiscard]] std::byte* memory() const { return memory_.get(); }

  // Of the arrays that start `distance` bytes later: a copy's, or with 0 these.
  [[nodiscard]] Contents contents(uint64_t distance) const;

 private:
  template <typename Action>
  void each_number(size_t array, uint64_t elements, const Action& action) const;

  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  struct Array {
    const layouts::Part* part;
    uint64_t stride;
    std::vector<layouts::Numbers> numbers;
  };

  patterns::Placement placement_;
  std::vector<Array> arrays_;
  std::unique_ptr<std::byte, Free> memory_;
};

// Undoes what a loop wrote through its pointers.
void clear_pointer_targets();

}  // namespace splitline::structs
