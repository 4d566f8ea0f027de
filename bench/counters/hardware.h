#pragma once

#include <cstdint>
#include <optional>

namespace splitline::counters {

// After all earlier instructions and before all later ones. `index` is the one in the kernel's
// mapped page, less one; nothing for a register that this code does not know.
std::optional<uint64_t> read_counter_register(uint32_t index);

// Removes a line from every cache, and waits for that.
void evict_line(const void* address);

}  // namespace splitline::counters
