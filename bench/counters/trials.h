#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "bench/machine/machine.h"

namespace splitline::counters {

// Work whose counts are known.
enum class Trial {
  Adds,
  LoadsInsideLine,  // unaligned, and across every smaller boundary
  SplitLoads,
  PageSplitLoads,
  StoresInsideLine,
  SplitStores,
  ForwardedPairs,
  BlockedPairs,
  FitsL1,
  FitsL2,    // and exceeds L1
  FitsLast,  // and exceeds L2
  Uncached,
  ManyPages,
  FreshPages,
};

struct PreparedTrial {
  std::function<void()> run;  // once
  uint64_t operations = 0;
  uint64_t instructions = 0;  // where the kernel is assembly
};

// An interface, so that a scripted PMU can tell what runs.
class Trials {
 public:
  virtual ~Trials() = default;

  // Does all that must not be counted. Nothing where this machine's caches allow no such trial.
  virtual std::optional<PreparedTrial> prepare(Trial trial) = 0;
};

// Touches no memory before the first trial. `machine` must outlive the result.
std::unique_ptr<Trials> host_trials(const Machine& machine);

}  // namespace splitline::counters
