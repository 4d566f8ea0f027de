#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/claims/criteria/outcome.h"
#include "bench/claims/criteria/reading.h"

namespace splitline::claims {

struct Rule {
  int number = 0;
  std::string id;
  std::string text;
  std::string criterion;
  Outcome (*judge)(Reading&) = nullptr;
};

std::vector<Rule> hardware_rules();
std::vector<Rule> representation_rules();
std::vector<Rule> layout_rules();

// Whether rules 3 to 5 may read this point. They choose its count from those in the run.
bool is_struct_point_of_rules(std::string_view name);

// All the rules, in order, judged on `result`.
std::vector<Claim> judge_rules(const Result& result, const LayoutFacts& facts);

}  // namespace splitline::claims
