#include "bench/counters/pmu.h"

#include <hwloc.h>

#include <memory>

#include "bench/machine/system_files.h"

namespace splitline::counters {
namespace {

constexpr uint64_t kArmUserReadBit = 1 << 1;
constexpr int kPmuTypeShift = 32;  // PERF_PMU_TYPE_SHIFT, which headers before Linux 5.13 lack

bool lists_cpu(const std::string& list, int cpu) {
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> set(hwloc_bitmap_alloc(),
                                                                          hwloc_bitmap_free);
  return !list.empty() && hwloc_bitmap_list_sscanf(set.get(), list.c_str()) == 0 &&
         hwloc_bitmap_isset(set.get(), cpu) != 0;
}

}  // namespace

// Core PMUs list their CPUs in `cpus`, but for the single one of x86; others have `cpumask`.
Pmu find_pmu(System& system, int cpu) {
  const std::string devices = "/sys/bus/event_source/devices/";
  for (const std::string& name : system.folder(devices)) {
    const std::string folder = devices + name;
    if (name != "cpu" && !lists_cpu(system.file(folder + "/cpus"), cpu)) continue;
    const auto type = number_after(system.file(folder + "/type")).value_or(PERF_TYPE_RAW);
    return {cpu, name, static_cast<uint32_t>(type), !system.file(folder + "/format/rdpmc").empty()};
  }
  return {cpu};
}

perf_event_attr Pmu::attributes(const EventCode& code, bool leader) const {
  perf_event_attr result{};
  result.size = sizeof(result);
  result.type = code.type;
  result.config = code.config;
  result.config1 = code.config1;
  result.config2 = code.config2;
  // Hybrid x86 takes the PMU of a generic event from its upper half. ARM64 did not before Linux
  // 6.6, but there only the right PMU accepts an event that is bound to a CPU, as ours are.
  const bool generic = code.type == PERF_TYPE_HARDWARE || code.type == PERF_TYPE_HW_CACHE;
  if (generic && name.starts_with("cpu_")) result.config |= uint64_t{type} << kPmuTypeShift;
  if (asks_for_user_reads && !code.software()) result.config1 |= kArmUserReadBit;

  result.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  result.disabled = leader;
  // A pinned group is never multiplexed: it has the counters or it reports an error.
  result.pinned = leader;
  result.exclude_kernel = true;
  result.exclude_hv = true;
  result.exclude_guest = true;  // Apple's driver refuses an event without it
  return result;
}

}  // namespace splitline::counters
