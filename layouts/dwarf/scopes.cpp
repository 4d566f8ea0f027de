#include "layouts/dwarf/scopes.h"

#include <algorithm>

#include "layouts/dwarf/limits.h"

namespace splitline::layouts {

std::string scope_label(const Die& scope) {
  std::string name(scope.in_type_unit().name());
  switch (scope.tag()) {
    case DW_TAG_namespace:
      return name.empty() ? "(anonymous namespace)::" : name + "::";
    case DW_TAG_subprogram:
      if (name.empty()) name = scope.reference(DW_AT_specification).name();
      if (name.empty()) name = scope.reference(DW_AT_abstract_origin).name();
      return name + "()::";
    case DW_TAG_lexical_block:
      return "";
    default:
      return name.empty() ? "(unnamed)::" : name + "::";
  }
}

std::string Scopes::qualified_name(const Die& die) {
  const Nesting nesting(depth_);
  if (const Die declared = die.reference(DW_AT_specification)) return qualified_name(declared);
  if (cached_ > 200'000) {
    children_.clear();
    cached_ = 0;
  }
  std::string prefix;
  for (Die scope = die.unit(); scope;) {
    const auto [entry, fresh] = children_.try_emplace(scope.id());
    std::vector<Die>& children = entry->second;
    if (fresh) {
      for (Die child = scope.first_child(); child; child = child.next_sibling()) {
        children.push_back(child);
      }
      cached_ += children.size();
    }
    const auto after = std::partition_point(
        children.begin(), children.end(), [&](const Die& child) { return child.id() <= die.id(); });
    if (after == children.begin()) break;
    scope = *(after - 1);
    if (scope.id() == die.id()) break;
    if (scope.is_record() && scope.has(DW_AT_specification)) {
      prefix = qualified_name(scope) + "::";
    } else {
      prefix += scope_label(scope);
    }
  }
  return prefix + std::string(die.name());
}

}  // namespace splitline::layouts
