#pragma once

#include <optional>
#include <string>

#include "bench/machine/machine.h"

namespace splitline {

// Pins the calling thread to `cpu`, or to the fastest allowed core, and describes the machine from
// there. Throws std::invalid_argument for a CPU that is not allowed.
Machine pin_and_describe(std::optional<int> cpu);

void pin_this_thread(int cpu);

}  // namespace splitline
