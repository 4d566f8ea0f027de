#include "bench/machine/budget.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "bench/machine/system_files.h"

namespace splitline {
namespace {

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

constexpr CgroupFiles kCgroupV1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file "};
constexpr CgroupFiles kCgroupV2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "};

// A limit on any ancestor binds too, and a container sees its own at the mount's top.
uint64_t left_in_cgroup(const std::filesystem::path& root, const CgroupFiles& files,
                        const std::filesystem::path& group) {
  uint64_t left = UINT64_MAX;
  for (std::filesystem::path path = group.relative_path();; path = path.parent_path()) {
    const std::filesystem::path folder = root / files.mount / path;
    if (const auto limit = number_after(read_system_file(folder / files.limit))) {
      uint64_t used = number_after(read_system_file(folder / files.usage)).value_or(0);
      const std::string statistics = read_system_file(folder / "memory.stat");
      used -= std::min(used, number_after(statistics, files.reclaimable).value_or(0));
      left = std::min(left, *limit - std::min(*limit, used));
    }
    if (path.empty()) return left;
  }
}

}  // namespace

uint64_t available_memory(const std::filesystem::path& root) {
  const auto kibibytes = number_after(read_system_file(root / "proc/meminfo"), "MemAvailable:");
  uint64_t available =
      kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);

  std::istringstream groups(read_system_file(root / "proc/self/cgroup"));
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (controllers.empty() || controllers.find("memory") != std::string::npos) {
      const CgroupFiles& files = controllers.empty() ? kCgroupV2 : kCgroupV1;
      available = std::min(available, left_in_cgroup(root, files, group));
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) available = std::min<uint64_t>(available, limit.rlim_cur);
  }
  return available;
}

}  // namespace splitline
