#pragma once

#include <array>
#include <cstdint>

#include "bench/machine/machine.h"

namespace splitline {

inline constexpr double kUnknownNoOpCycles = 1e9;

// An ARM64 guest's cores are nearly always whole ones.
inline bool may_hide_sibling(const Machine& machine) {
  return machine.arch == "x86_64" && !machine.hypervisor.empty() && machine.emulator.empty();
}

// The most cycles that a no-op takes on this core alone, where that is known: AMD's cores from Zen
// 3 on dispatch six a cycle or more. With it, even a sibling that never rests is noticed.
inline double slowest_no_op_alone(const Machine& machine) {
  const bool six_wide = machine.cpu_id.starts_with("AuthenticAMD-25-") ||
                        machine.cpu_id.starts_with("AuthenticAMD-26-");
  return six_wide ? 0.18 : kUnknownNoOpCycles;
}

// Notices another hardware thread on this core, which in a virtual machine may be another guest's
// and so appear in no account. A block of no-ops runs at the core's full width only while this
// thread has the core to itself, so the run's best readings show what alone looks like.
class SiblingWatch {
 public:
  explicit SiblingWatch(double slowest_alone) : slowest_alone_(slowest_alone) {}

  // `cycles` is what one no-op took. Give only readings whose clock probes agreed.
  void record(double cycles);

  [[nodiscard]] bool crowded(double cycles) const { return cycles > limit_; }

 private:
  std::array<uint32_t, 512> histogram_{};
  uint64_t readings_ = 0;
  double slowest_alone_;
  double limit_ = kUnknownNoOpCycles;
};

}  // namespace splitline
