#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <fstream>

#include "bench/machine/budget.h"
#include "bench/machine/buffer.h"
#include "bench/machine/host.h"
#include "bench/machine/settings.h"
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
  partners.reserve(machine.partners.size());
  for (const Partner& one : machine.partners)
    partners.push_back(one.placement + std::to_string(one.cpu));
  EXPECT_THAT(partners, ElementsAre("sibling1", "same_cache2", "same_package4", "cross_package8"));
  EXPECT_EQ(machine.remote_node.value().number, 1);
}

TEST(Topology, TheRemoteNodeIsOnTheOtherSocketFromEveryCpu) {
  for (int cpu = 0; cpu < 32; ++cpu) {
    const Machine machine = made_up::machine(made_up::kTwoSocketsOfFourNodes, 0, cpu);
    EXPECT_NE(machine.remote_node.value().number / 4, cpu / 16) << cpu;
    EXPECT_TRUE(machine.remote_node.value().other_package);
    EXPECT_EQ(machine.cores.size() - machine.remote_cores, 2);
  }
}

TEST(Topology, ARemoteNodeOnTheOnlySocketSaysSo) {
  const Machine machine = made_up::machine("pack:1 group:2 [numa(memory=1GB)] core:2 pu:1");
  EXPECT_EQ(machine.remote_node.value().number, 0);
  EXPECT_FALSE(machine.remote_node.value().other_package);
}

TEST(Topology, MemoryWithoutCpusIsNeitherRemoteNorAReasonToCallCoresLocal) {
  // Each socket has a second node, and the whole machine one more.
  const Machine machine = made_up::machine(
      "[numa(memory=1GB)] pack:2 [numa(memory=1GB)] [numa(memory=1GB)] core:2 pu:1", 0, 0);
  EXPECT_EQ(machine.remote_node.value().number, 2);
  EXPECT_EQ(machine.remote_cores, 2);
}

TEST(Topology, ABigCoreIsPairedWithTheKindNearestToItsOwn) {
  Machine machine;
  const Topology topology = Topology::made_up(made_up::kDesktop, {0, 0, 1, 2});
  machine.cpu = topology.choose_cpu(std::nullopt);
  topology.describe(machine);
  EXPECT_THAT(machine.cores, ElementsAre(3, 2, 0, 1));
  EXPECT_EQ(machine.partners.at(0).cpu, 2);
}

TEST(Topology, ALevelWithoutASizeLeavesTheInnerOnesAndItsNeighbours) {
  // The synthetic syntax has no cache without a size.
  std::string xml = R"(<topology version="2.0">)";
  const auto open = [&](const char* type, const char* cpus, const std::string& more) {
    xml += fmt::format(R"(<object type="{0}" cpuset="{1}" complete_cpuset="{1}" nodeset="0x1" )"
                       R"(complete_nodeset="0x1" {2}>)",
                       type, cpus, more);
  };
  open("Machine", "0x7", "");
  open("NUMANode", "0x7", R"(os_index="0"/)");
  open("L3Cache", "0x3", R"(depth="3" cache_size="0")");
  open("L2Cache", "0x1", R"(depth="2" cache_size="1048576")");
  open("L1Cache", "0x1", R"(depth="1" cache_size="65536" cache_type="1")");
  open("PU", "0x1", R"(os_index="0"/)");
  xml += "</object></object>";
  open("PU", "0x2", R"(os_index="1"/)");
  xml += "</object>";
  open("PU", "0x4", R"(os_index="2"/)");
  const Machine machine = made_up::machine(xml + "</object></topology>", 0, 0);
  ASSERT_EQ(machine.caches.size(), 2);
  EXPECT_EQ(machine.caches[1].bytes, 1 << 20);
  EXPECT_THAT(machine.neighbours, ElementsAre(1));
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

// A made-up /proc and /sys.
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

TEST_F(Budget, TheCpuQuotaIsTheTightestOfTheAncestors) {
  write("proc/self/cgroup", "0::/a/b\n");
  write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(root_), std::nullopt);
  write("sys/fs/cgroup/a/cpu.max", "125000 50000\n");
  write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  write("sys/fs/cgroup/a/cpu.stat", "nr_periods 90\nnr_throttled 7\nthrottled_usec 5\n");
  EXPECT_EQ(cpu_quota(root_), 2.5);
  EXPECT_EQ(throttled_periods(root_), 7);
}

TEST_F(Budget, TheCpuQuotaOfVersion1IsNotReadFromCpuset) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/mine\n");
  for (const std::string group : {"mine", "other"}) {
    write("sys/fs/cgroup/cpu/" + group + "/cpu.cfs_period_us", "100000\n");
  }
  write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000\n");
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_quota(root_), std::nullopt);
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(root_), 0.5);
}

TEST(CpuQuota, LeavesOnlyTheCoresThatItCanKeepBusy) {
  const auto limited = [](std::optional<double> quota) {
    Machine machine = made_up::machine(made_up::kTwoSockets, 0, 0);
    obey_cpu_quota(machine, quota);
    return std::tuple(machine.cores.size(), machine.remote_cores, machine.partners.size());
  };
  EXPECT_EQ(limited(std::nullopt), std::tuple(8, 4, 4));
  EXPECT_EQ(limited(64), std::tuple(8, 4, 4));
  EXPECT_EQ(limited(5), std::tuple(5, 1, 4));
  EXPECT_EQ(limited(2.9), std::tuple(2, 0, 4));
  EXPECT_EQ(limited(0.5), std::tuple(1, 0, 0));
}

using Settings = Budget;

TEST_F(Settings, AreReadOrElseAbsent) {
  Machine machine;
  read_settings(machine, root_);
  EXPECT_EQ(machine.smt + machine.microcode, "");
  EXPECT_EQ(machine.store_bypass_disabled, std::nullopt);

  write("proc/cpuinfo", "processor\t: 0\nmicrocode\t: 0x2b000603\ncpu MHz\t\t: 2400\n");
  write("sys/devices/system/cpu/smt/control", "forceoff\n");
  for (const auto& [state, disabled] :
       std::vector<std::pair<std::string, std::optional<bool>>>{{"thread force mitigated", true},
                                                                {"globally mitigated", true},
                                                                {"thread vulnerable", false},
                                                                {"not vulnerable", false},
                                                                {"unknown", std::nullopt}}) {
    write("proc/self/status",
          "Seccomp:\t2\nSpeculation_Store_Bypass:\t" + state + "\nx: mitigated");
    read_settings(machine, root_);
    EXPECT_EQ(machine.store_bypass_disabled, disabled) << state;
  }
  EXPECT_EQ(machine.microcode, "0x2b000603");
  EXPECT_EQ(machine.smt, "forceoff");
}

TEST_F(Settings, TellTheThreeModesOfHugePagesApart) {
  write("sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "2097152\n");
  const auto read = [&](const char* mode) {
    write("sys/kernel/mm/transparent_hugepage/enabled", mode);
    Machine machine;
    read_settings(machine, root_);
    return std::pair(machine.huge_page_bytes > 0, machine.huge_pages_by_default);
  };
  EXPECT_EQ(read("[always] madvise never\n"), std::pair(true, true));
  EXPECT_EQ(read("always [madvise] never\n"), std::pair(true, false));
  EXPECT_EQ(read("always madvise [never]\n"), std::pair(false, false));
}

TEST_F(Settings, FollowTheKernelWhenThisThreadDisablesStoreBypass) {
  const auto set = [](uint64_t state) {
    return prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, state, 0, 0) == 0;
  };
  if (!set(PR_SPEC_ENABLE)) GTEST_SKIP() << "the kernel gives a thread no choice";
  ASSERT_TRUE(set(PR_SPEC_DISABLE));
  EXPECT_EQ(pin_and_describe(std::nullopt).store_bypass_disabled, true);
  ASSERT_TRUE(set(PR_SPEC_ENABLE));
  EXPECT_EQ(pin_and_describe(std::nullopt).store_bypass_disabled, false);
}

TEST_F(Settings, AnEc2InstanceIsVirtualUnlessItIsMetal) {
  EXPECT_EQ(hypervisor_in_firmware(root_), "");
  write("sys/class/dmi/id/sys_vendor", "Amazon EC2\n");
  write("sys/class/dmi/id/product_name", "c7g.large\n");
  EXPECT_EQ(hypervisor_in_firmware(root_), "Amazon EC2");
  write("sys/class/dmi/id/product_name", "c8g.metal-24xl\n");
  EXPECT_EQ(hypervisor_in_firmware(root_), "");
}

}  // namespace
}  // namespace splitline
