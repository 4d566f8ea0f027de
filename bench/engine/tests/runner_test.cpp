#include "bench/engine/runner.h"

#include <gtest/gtest.h>

#include <set>

#include "bench/machine/tests/made_up.h"

namespace splitline {
namespace {

class Spin final : public Workload {
 public:
  void run(uint64_t iterations) override { system_clock().run_probe(iterations); }
};

class Running : public testing::Test {
 protected:
  Plan plan_of(const std::string& name, uint64_t bytes) {
    Point point{name, "spin"};
    point.memory_bytes = bytes;
    point.footprint = {{{0, 64, {{0, 8}}}}, 4};
    point.open = [this, bytes](const Visit& visit) {
      if (bytes > 0) visit.memory[bytes - 1] = std::byte{1};
      seeds_.insert(visit.seed);
      return std::make_unique<Spin>();
    };
    return {.points = {point}};
  }

  Result result_{{made_up::machine()}};
  Runner runner_{result_.context.machine, {.effort = Effort::Quick}};
  std::set<uint64_t> seeds_;
};

TEST_F(Running, AddsPlanAfterPlanWithOtherDrawsAndEnoughMemory) {
  runner_.measure(plan_of("own_memory", 0), result_);
  const std::set<uint64_t> first = std::exchange(seeds_, {});
  runner_.measure(plan_of("large", 8 << 20), result_);
  ASSERT_EQ(result_.points.size(), 2);
  EXPECT_EQ(result_.points[0].name, "own_memory");
  EXPECT_EQ(result_.points[1].name, "large");
  EXPECT_TRUE(result_.context.complete);
  ASSERT_FALSE(seeds_.empty());
  for (const uint64_t seed : seeds_) EXPECT_FALSE(first.contains(seed));
}

TEST_F(Running, AStoppedPlanLeavesTheResultIncompleteForGood) {
  runner_.measure(plan_of("stopped", 64), result_, [](double) { return false; });
  runner_.measure(plan_of("whole", 64), result_);
  EXPECT_FALSE(result_.context.complete);
}

}  // namespace
}  // namespace splitline
