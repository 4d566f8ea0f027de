#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace splitline {

// A file of /proc or /sys without its last line end; empty where it cannot be read.
std::string read_system_file(const std::filesystem::path& path);

// The number after `key` at the start of a line, as in "MemAvailable:  1024 kB".
std::optional<uint64_t> number_after(std::string_view text, std::string_view key = "");

}  // namespace splitline
