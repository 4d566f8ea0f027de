#pragma once

#include <unordered_map>
#include <vector>

#include "layouts/dwarf/die.h"

namespace splitline::layouts {

// What an entry adds to the names inside it, such as "net::" or "main()::".
std::string scope_label(const Die& scope);

// Qualified names of any entry. DWARF has no links to parents, so they are found from the top.
class Scopes {
 public:
  std::string qualified_name(const Die& die);

 private:
  std::unordered_map<const void*, std::vector<Die>> children_;
  size_t cached_ = 0;
  int depth_ = 0;
};

}  // namespace splitline::layouts
