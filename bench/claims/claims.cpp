#include "bench/claims/claims.h"

#include <algorithm>
#include <set>

#include "bench/claims/criteria/rules.h"
#include "bench/claims/experiments/sweep.h"

namespace splitline {

std::vector<Experiment> claim_experiments() {
  using namespace claims;
  std::vector<Experiment> experiments;
  for (const auto sweep :
       {added_field_scan_sweep, added_field_write_sweep, call_sweep, interface_sweep, boxing_sweep,
        header_sweep, concat_sweep, builder_sweep, append_sweep, map_sweep, equality_sweep}) {
    experiments.push_back(to_experiment(sweep()));
  }
  return experiments;
}

std::function<bool(const std::string& name)> claim_points(const Machine& machine) {
  // On an empty run, each rule names the points that it would have read.
  Result empty;
  empty.context.machine = machine;
  add_claims(empty);
  std::set<std::string> named;
  for (const Claim& claim : empty.claims) named.insert(claim.points.begin(), claim.points.end());
  return [named](const std::string& name) {
    return named.contains(name) || claims::is_struct_point_of_rules(name);
  };
}

bool has_claim_experiments(const Result& result) {
  const std::vector<Experiment> experiments = claim_experiments();
  return std::any_of(experiments.begin(), experiments.end(),
                     [&](const Experiment& one) { return !result.of(one.name).empty(); });
}

void add_claims(Result& result) {
  result.claims = claims::judge_rules(result, claims::gather_layout_facts());
}

}  // namespace splitline
