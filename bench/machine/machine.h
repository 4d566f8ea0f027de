#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace splitline {

inline constexpr uint64_t kGenerousCacheBytes = 32 << 20;

// A data or unified cache of the measuring core.
struct Cache {
  int level = 0;
  uint64_t bytes = 0;
  unsigned ways = 0;  // 0 where unknown
  unsigned sharing = 1;
  uint64_t reported_bytes = 0;  // what the system says, where measuring found another size
};

// What the CPU and the kernel let this process run.
struct Isa {
  std::string name;            // the widest level: sse2, avx2, avx512, neon or sve
  unsigned vector_bytes = 16;  // the widest fixed-length vector
  unsigned sve_bytes = 0;      // 0 without SVE
  bool lse = false;            // ARMv8.1 atomics
};

// Another allowed CPU, named by what it shares with the measuring one.
struct Partner {
  std::string placement;  // sibling, same_cache, same_package or cross_package
  int cpu = 0;
};

// The NUMA node that stands for remote memory.
struct RemoteNode {
  int number = 0;
  bool other_package = false;
  uint64_t distance = 0;  // the firmware's, where local memory is 10; 0 where unknown
};

// What somebody else has published of a core, to check our kernels against. It is never a result.
struct PublishedFigure {
  std::string name;   // for people
  std::string point;  // the one that measures the same
  double cycles = 0;  // per operation
  std::string core;
  std::string source;
};

// The machine as seen from the measuring core. A plain value, so that tests can make one up.
struct Machine {
  std::string arch;      // x86_64 or aarch64
  std::string cpu_name;  // for people
  // "GenuineIntel-6-8F-8" (decimal family, hex model and stepping) or "0x41:0xd0c".
  std::string cpu_id;
  Isa isa;
  std::vector<PublishedFigure> published;

  int cpu = 0;
  std::string core_kind;    // big, middle or little on a hybrid CPU, else empty
  int cpu_count = 1;        // online
  std::vector<int> cores;   // one allowed CPU of each core, nearest first, `cpu` at the front
  size_t remote_cores = 0;  // how many at the end of `cores` are on other NUMA nodes
  std::vector<Partner> partners;
  std::vector<int> siblings;    // other CPUs of this core, allowed or not
  std::vector<int> neighbours;  // other CPUs on the last-level cache, allowed or not
  std::optional<RemoteNode> remote_node;
  std::optional<double> cpu_quota;  // a cgroup's limit in CPUs, which `cores` and `partners` obey

  std::vector<Cache> caches;  // innermost first; empty where the system reports none
  uint64_t line_bytes = 64;
  uint64_t coherence_bytes = 0;  // what cores take from each other; 0 where that is a line
  uint64_t page_bytes = 4096;
  uint64_t huge_page_bytes = 0;        // 0 where transparent huge pages are off
  bool huge_pages_by_default = false;  // a program gets them without asking
  uint64_t memory_budget = 0;

  std::string kernel;
  std::string governor;    // empty where the system has none
  std::string hypervisor;  // empty where none is seen
  std::string emulator;    // why this looks emulated; empty on real hardware

  std::string smt;        // the kernel's word: on, off, notsupported...; empty where it has none
  std::string microcode;  // empty where the kernel does not say
  // The Spectre v4 mitigation (SSBD): a load waits for the address of every earlier store.
  std::optional<bool> store_bypass_disabled;

  // How far apart two threads' data must lie to be free of false sharing.
  [[nodiscard]] uint64_t separation_bytes() const { return std::max(line_bytes, coherence_bytes); }

  // Many ARM systems and virtual machines have a system cache that they do not report.
  [[nodiscard]] bool may_hide_cache() const { return caches.empty() || caches.back().level < 3; }

  // The last-level cache's size, or a generous guess where that is not sure.
  [[nodiscard]] uint64_t last_cache_bytes() const {
    const Cache last = caches.empty() ? Cache{} : caches.back();
    if (may_hide_cache()) return std::max(last.bytes, kGenerousCacheBytes);
    // Sweeps and evictions must not shrink because a neighbour held the cache for a moment.
    return std::max(last.bytes, std::min(last.reported_bytes, kGenerousCacheBytes));
  }

  // How many cores share `cache`.
  [[nodiscard]] uint64_t cores_on(const Cache& cache) const {
    return std::max<uint64_t>(cache.sharing / (siblings.size() + 1), 1);
  }
};

}  // namespace splitline
