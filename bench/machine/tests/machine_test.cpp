#include <gmock/gmock.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>

#include "bench/machine/budget.h"
#include "bench/machine/buffer.h"
#include "bench/machine/host.h"
#include "bench/machine/tests/made_up.h"

namespace splitline {
namespace {

using testing::ElementsAre;

TEST(Topology, TwoSocketsHaveEveryPlacementAndARemoteNode) {
  const Machine machine = made_up::machine(made_up::kTwoSockets, 0, 0);
  ASSERT_EQ(machine.caches.size(), 3);
  EXPECT_EQ(machine.caches[0].bytes, 49152);
  EXPECT_EQ(machine.caches[2].sharing, 4);
  EXPECT_THAT(machine.cores, ElementsAre(0, 2, 4, 6, 8, 10, 12, 14));
  EXPECT_THAT(machine.siblings, ElementsAre(1));
  EXPECT_THAT(machine.neighbours, ElementsAre(1, 2, 3));
  std::vector<std::string> partners;
  for (const Partner& one : machine.partners)
    partners.push_back(one.placement + std::to_string(one.cpu));
  EXPECT_THAT(partners, ElementsAre("sibling1", "same_cache2", "same_package4", "cross_package8"));
  EXPECT_EQ(machine.remote_node, 1);
}

TEST(Topology, HybridCoresAreLabelledAndABigOneIsChosen) {
  const Machine big = made_up::machine(made_up::kDesktop, 2);
  EXPECT_EQ(big.cpu, 1);
  EXPECT_EQ(big.core_kind, "big");
  EXPECT_THAT(big.cores, ElementsAre(1, 0, 2, 3));
  EXPECT_EQ(made_up::machine(made_up::kDesktop, 2, 3).core_kind, "little");
  EXPECT_EQ(made_up::machine().core_kind, "");
}

TEST(Topology, RefusesACpuThatIsNotAllowed) {
  EXPECT_THROW(made_up::machine(made_up::kDesktop, 0, 4), std::invalid_argument);
  EXPECT_THROW(made_up::machine(made_up::kDesktop, 0, -1), std::invalid_argument);
}

TEST(Host, PinsToTheCpuThatItDescribes) {
  const Machine machine = pin_and_describe(std::nullopt);
  EXPECT_EQ(sched_getcpu(), machine.cpu);
  EXPECT_EQ(machine.page_bytes, getpagesize());
  EXPECT_GT(machine.memory_budget, 0);
}

TEST(Buffer, IsAlignedAndFilled) {
  const Machine machine = pin_and_describe(std::nullopt);
  const Buffer buffer(machine, Pool::Uniform, 300'001);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % machine.page_bytes, 0);
  ASSERT_GE(buffer.size(), 300'001);
  EXPECT_EQ(std::count(buffer.data(), buffer.data() + buffer.size(), std::byte{kUniformByte}),
            buffer.size());
  EXPECT_EQ(buffer.huge_share(), 0);
}

class Budget : public testing::Test {
 protected:
  Budget() { write("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable:    1048576 kB\n"); }
  ~Budget() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << text;
  }

  std::filesystem::path root_ = testing::TempDir() + "budget" + std::to_string(getpid());
};

TEST_F(Budget, IsWhatTheSystemHasWithoutALimit) {
  write("proc/self/cgroup", "0::/a\n");
  write("sys/fs/cgroup/a/memory.max", "max\n");
  EXPECT_EQ(available_memory(root_), 1 << 30);
}

TEST_F(Budget, ObeysAnAncestorsLimitAndCountsItsCacheAsFree) {
  write("proc/self/cgroup", "0::/a/b\n");
  write("sys/fs/cgroup/a/b/memory.max", "max\n");
  write("sys/fs/cgroup/a/memory.max", "5000\n");
  write("sys/fs/cgroup/a/memory.current", "3000\n");
  write("sys/fs/cgroup/a/memory.stat", "anon 2000\ninactive_file 1000\n");
  EXPECT_EQ(available_memory(root_), 3000);
}

TEST_F(Budget, FindsAContainersOwnLimitAtTheTopOfAVersion1Mount) {
  write("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
  EXPECT_EQ(available_memory(root_), 512 << 20);
}

}  // namespace
}  // namespace splitline
