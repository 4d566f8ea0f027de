#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace splitline::layouts {

// A 64-bit hash of a sequence of numbers and strings.
class Fingerprint {
 public:
  void add(uint64_t number) {
    value_ = (value_ ^ number) * 0x9e3779b97f4a7c15;
    value_ ^= value_ >> 29;
  }
  void add(std::string_view text) { add(std::hash<std::string_view>()(text)); }
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 1;
};

}  // namespace splitline::layouts
