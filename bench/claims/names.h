#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "bench/result/axes.h"

namespace splitline::claims {

// An experiment that the rules add. Its points are "experiment/axis:scale/form:word", and the
// criteria read them at the scales `small` and `large`.
struct Series {
  std::string_view experiment;
  std::string_view axis;
  uint64_t small = 0;
  uint64_t large = 0;

  [[nodiscard]] Axes axes(uint64_t scale, std::string_view form) const {
    return {{std::string(axis), scale}, {"form", std::string(form)}};
  }
  [[nodiscard]] std::string point(uint64_t scale, std::string_view form) const {
    return point_name(experiment, axes(scale, form));
  }
};

inline constexpr Series kAddedFieldScan{"added_field_scan", "elements", 512, 131072};
inline constexpr Series kAddedFieldWrite{"added_field_write", "elements", 512, 131072};
inline constexpr Series kCall{"go_model_call", "struct_bytes", 8, 256};
inline constexpr Series kInterface{"go_model_interface", "calls", 65536, 65536};
inline constexpr Series kBoxing{"go_model_boxing", "elements", 512, 65536};
inline constexpr Series kHeader{"go_model_header", "length", 16, 65536};
inline constexpr Series kConcat{"go_model_concat", "pieces", 128, 1024};
inline constexpr Series kBuilder{"go_model_builder", "pieces", 1024, 8192};
inline constexpr Series kAppend{"go_model_append", "elements", 256, 4096};
inline constexpr Series kMap{"go_model_map", "buckets", 128, 16384};
inline constexpr Series kEquality{"go_model_equality", "elements", 256, 256};

// Each needs a function of its own.
inline constexpr std::array<uint64_t, 6> kCallSizes{8, 16, 32, 64, 128, 256};

}  // namespace splitline::claims
