#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/counters/counters.h"
#include "bench/counters/pmu.h"
#include "bench/counters/table.h"

namespace splitline::counters {

// A metric on its way to being counted.
struct Event {
  CounterStatus status;  // `status.status` is empty until that is decided
  EventCode code;
  std::string note;  // what a proxy really counts
  bool requested = false;
};

// The default metrics, `cycles` first, and then the requested ones. Those for which this CPU has no
// event are marked unavailable. Throws std::invalid_argument for an unknown name.
std::vector<Event> choose_events(const std::vector<TableRow>& rows, const Pmu& pmu,
                                 const std::vector<std::string>& requested);

}  // namespace splitline::counters
