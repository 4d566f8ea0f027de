#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/counters/pmu.h"

namespace splitline::counters {

// libpfm4's code for a name; nothing for a name that it does not know. Throws std::invalid_argument
// where it knows the event but not what follows it, or the name asks for kernel mode.
std::optional<EventCode> library_code(const std::string& name);

// The events that libpfm4 knows on this CPU.
std::vector<std::string> library_names();

}  // namespace splitline::counters
