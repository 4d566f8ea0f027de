#include "bench/result/axes.h"

namespace splitline {

std::string to_string(const AxisValue& value) {
  const auto* number = std::get_if<uint64_t>(&value);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(value);
}

std::string point_name(std::string_view experiment, const Axes& axes) {
  std::string name;
  name.reserve(96);
  name += experiment;
  for (const Axis& axis : axes) {
    name.append("/").append(axis.name).append(":").append(to_string(axis.value));
  }
  return name;
}

uint64_t axis_number(const Axes& axes, std::string_view name, uint64_t absent) {
  for (const Axis& axis : axes) {
    if (axis.name == name) return std::get<uint64_t>(axis.value);
  }
  return absent;
}

std::string axis_word(const Axes& axes, std::string_view name, std::string_view absent) {
  for (const Axis& axis : axes) {
    if (axis.name == name) return to_string(axis.value);
  }
  return std::string(absent);
}

}  // namespace splitline
