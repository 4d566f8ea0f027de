#pragma once

#include <string_view>

namespace splitline::layouts {

// Whether a field's name says that it is there to keep distance: `_`, `pad0`, `__reserved`. An
// array may also have such a word inside its name; `left_padding` as a number is ordinary data.
bool is_spacer_name(std::string_view name, bool is_array);

}  // namespace splitline::layouts
