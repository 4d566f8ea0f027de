#pragma once

#include <cstdint>
#include <vector>

#include "bench/machine/machine.h"

namespace splitline {

// How many CPUs' worth of other programs ran.
struct ForeignLoad {
  double on_our_cpu = 0;
  double on_siblings = 0;
  double on_neighbours = 0;
};

// Reads the kernel's accounts of the CPUs that share the measuring core or its last cache.
class LoadWatch {
 public:
  explicit LoadWatch(const Machine& machine);

  // Since the last call, or since construction.
  ForeignLoad lap();

 private:
  struct Accounts {
    double wall = 0;
    ForeignLoad busy;
  };
  [[nodiscard]] Accounts read() const;

  const Machine& machine_;
  Accounts last_;
};

}  // namespace splitline
