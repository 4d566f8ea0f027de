#pragma once

#include <cstdint>
#include <filesystem>

namespace splitline {

// The memory that this process could still get: the least that the system, any enclosing cgroup
// and the address-space limit leave. `root` holds proc/ and sys/.
uint64_t available_memory(const std::filesystem::path& root = "/");

}  // namespace splitline
