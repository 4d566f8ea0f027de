#include "bench/claims/criteria/rules.h"

#include <utility>

namespace splitline::claims {

std::vector<Claim> judge_rules(const Result& result, const LayoutFacts& facts) {
  std::vector<Claim> claims;
  const auto judge_group = [&](const char* group, const std::vector<Rule>& rules) {
    for (const Rule& rule : rules) {
      Reading reading(result, facts);
      Outcome outcome = reading.qualified(rule.judge(reading));
      claims.push_back({rule.id, rule.number, group, rule.text, outcome.verdict,
                        std::move(outcome.condition), std::move(outcome.evidence), rule.criterion,
                        reading.points()});
    }
  };
  judge_group("hardware", hardware_rules());
  judge_group("representation", representation_rules());
  judge_group("layout", layout_rules());
  return claims;
}

}  // namespace splitline::claims
