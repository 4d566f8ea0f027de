#include "bench/machine/system_files.h"

#include <charconv>
#include <fstream>
#include <sstream>

namespace splitline {

std::string read_system_file(const std::filesystem::path& path) {
  std::ostringstream buffer;
  buffer << std::ifstream(path).rdbuf();
  std::string text = buffer.str();
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::optional<uint64_t> number_after(std::string_view text, std::string_view key) {
  size_t at = text.starts_with(key) ? 0 : text.find("\n" + std::string(key));
  if (at == std::string_view::npos) return std::nullopt;
  at = text.find_first_not_of(" \t", at + key.size() + (text.starts_with(key) ? 0 : 1));
  if (at == std::string_view::npos) return std::nullopt;
  uint64_t value = 0;
  const auto parsed = std::from_chars(text.data() + at, text.data() + text.size(), value);
  return parsed.ec == std::errc{} ? std::optional(value) : std::nullopt;
}

}  // namespace splitline
