#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace splitline {

using AxisValue = std::variant<uint64_t, std::string>;

struct Axis {
  std::string name;
  AxisValue value;
};

// In the name's order. A further axis at its default is left out.
using Axes = std::vector<Axis>;

std::string to_string(const AxisValue& value);

// "experiment/axis:value/..."
std::string point_name(std::string_view experiment, const Axes& axes);

uint64_t axis_number(const Axes& axes, std::string_view name, uint64_t absent = 0);
std::string axis_word(const Axes& axes, std::string_view name, std::string_view absent = "");

}  // namespace splitline
