#pragma once

#include <array>
#include <cstdint>

#include "bench/machine/machine.h"

namespace splitline {

// An ARM64 guest's cores are nearly always whole ones.
inline bool may_hide_sibling(const Machine& machine) {
  return machine.arch == "x86_64" && !machine.hypervisor.empty() && machine.emulator.empty();
}

// Notices another hardware thread on this core, which in a virtual machine may be another guest's
// and so appear in no account. A block of no-ops runs at the core's full width only while this
// thread has the core to itself, so the run's best readings show what alone looks like.
class SiblingWatch {
 public:
  // `cycles` is what one no-op took. Give only readings whose clock probes agreed.
  void record(double cycles);

  [[nodiscard]] bool crowded(double cycles) const { return cycles > limit_; }

 private:
  std::array<uint32_t, 512> histogram_{};
  uint64_t readings_ = 0;
  double limit_ = 1e9;
};

}  // namespace splitline
