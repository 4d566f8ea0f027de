#include <gmock/gmock.h>

#include "bench/experiments/registry.h"
#include "bench/machine/tests/made_up.h"

namespace splitline {
namespace {

Plan struct_plan(const Machine& machine, const Request& request = {}) {
  std::vector<Experiment> experiments = built_in_experiments();
  std::erase_if(experiments, [](const Experiment& one) { return one.name != "struct_array"; });
  return make_plan(experiments, machine, request);
}

TEST(StructArray, EverySeriesGoesFromL1ToBeyondTheLastCache) {
  Machine machine = made_up::machine();
  machine.line_bytes = 128;
  std::map<std::string, std::set<uint64_t>> working_sets;
  for (const Point& point : struct_plan(machine).points) {
    working_sets[axis_word(point.axes, "type") + axis_word(point.axes, "pattern") +
                 axis_word(point.axes, "variant")]
        .insert(model::expect(point.footprint, {128, 4096}).working_set_bytes);
  }
  EXPECT_GT(working_sets.size(), 4 * 6 * 6);
  for (const auto& [series, sizes] : working_sets) {
    EXPECT_LE(*sizes.begin(), 64 << 10) << series;  // L1 where lines are this long
    EXPECT_GT(*sizes.rbegin(), machine.last_cache_bytes()) << series;
  }
}

TEST(StructArray, EachComparisonIsOfTwoPlannedPointsUnderItsOwnId) {
  for (const char* topology : {made_up::kDesktop, made_up::kOneCpu, made_up::kNoCaches}) {
    for (const Effort effort : {Effort::Quick, Effort::Default}) {
      const Plan plan = struct_plan(made_up::machine(topology), {effort});
      std::set<std::string> names;
      for (const Point& point : plan.points) EXPECT_TRUE(names.insert(point.name).second);
      std::set<std::string> ids;
      std::vector<std::string> headlines;
      for (const Comparison& comparison : plan.comparisons) {
        EXPECT_TRUE(names.contains(comparison.baseline) && names.contains(comparison.candidate));
        EXPECT_TRUE(ids.insert(comparison.id).second) << comparison.id;
        if (comparison.headline) headlines.push_back(comparison.id);
      }
      EXPECT_TRUE(ids.contains("struct_Wasteful_gather_reordered_million"));
      EXPECT_THAT(headlines, testing::ElementsAre("struct_Wasteful_scan_hot_reordered_L1",
                                                  "struct_Wasteful_scan_hot_reordered_DRAM",
                                                  "struct_Record_gather_hot_first_DRAM"));
    }
  }
}

TEST(StructArray, TheShiftAxisMovesTheMisalignedArray) {
  Request request{.axes = {{"type", {"particle"}},
                           {"pattern", {"update"}},
                           {"count", {"1000"}},
                           {"variant", {"misaligned"}},
                           {"shift", {"16", "4"}}}};
  const Plan plan = struct_plan(made_up::machine(), request);
  ASSERT_EQ(plan.points.size(), 2);
  EXPECT_EQ(plan.points[1].name,
            "struct_array/type:Particle/pattern:update/count:1000/variant:misaligned/shift:4");
  EXPECT_EQ(model::expect(plan.points[0].footprint, {}).split_stores, 0);
  EXPECT_EQ(model::expect(plan.points[1].footprint, {}).split_stores, 0.5);
  request.axes["count"] = {"0"};
  EXPECT_THROW(struct_plan(made_up::machine(), request), std::invalid_argument);
}

}  // namespace
}  // namespace splitline
