#pragma once

#include <cstdint>
#include <string>

#include "bench/counters/system.h"

namespace splitline::counters {

struct EventCode {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t config1 = 0;
  uint64_t config2 = 0;

  bool operator==(const EventCode&) const = default;
  [[nodiscard]] bool software() const { return type == PERF_TYPE_SOFTWARE; }
};

// The counter unit of one core.
struct Pmu {
  int cpu = 0;
  std::string name;  // as in sysfs; empty where the kernel lists none
  uint32_t type = PERF_TYPE_RAW;
  bool asks_for_user_reads = false;  // on ARM64 an event must ask for them
  bool registers_usable = true;

  // For counting in user mode, in a group that is read as one.
  [[nodiscard]] perf_event_attr attributes(const EventCode& code, bool leader) const;
};

Pmu find_pmu(System& system, int cpu);

}  // namespace splitline::counters
