// Page walks can be much of a loop's cost, and a smaller layout saves some of them. So a struct is
// timed on the pages that its arrays get in the user's program on this system.

#pragma once

#include <cstdint>
#include <string_view>

#include "bench/engine/point.h"
#include "bench/machine/machine.h"
#include "layouts/candidates/usage.h"

namespace splitline::structs {

class ProgramPages {
 public:
  // Small pages for everything.
  ProgramPages() = default;
  // `compiler` is the first line that it prints about its version.
  ProgramPages(const Machine& machine, layouts::Storage storage, std::string_view compiler);

  [[nodiscard]] bool are_huge_for(uint64_t array_bytes) const { return array_bytes >= huge_from_; }

  // Moves a point that uses the uniform pool, and its window, to the pages of its arrays.
  void place(Point& point) const;

 private:
  uint64_t huge_from_ = UINT64_MAX;
};

}  // namespace splitline::structs
