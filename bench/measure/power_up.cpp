#include "bench/measure/power_up.h"

#include <algorithm>

namespace splitline {
namespace {

// Intel cores power down the upper vector lanes after about 670 us, and need up to 30 us to resume.
constexpr int64_t kVectorsStayAwakeNs = 200'000;
constexpr int64_t kVectorWakeUpNs = 50'000;

// After some 20 ms with few loads and stores, Zen 3 issues them up to 1.6 times as slowly, and lifts
// that limit in steps, over 2 to 3 ms of heavy use.
constexpr double kTrafficMargin = 1.04;
constexpr int64_t kTrafficPatienceNs = 5'000'000;
constexpr int64_t kTrafficStaysValidNs = 100'000;

// Zen 3 reads 2 MiB at half its L3's pace after eight passes, and needs about 1 ms of them if that
// cache was in use just before, and 3 ms if not.
constexpr int64_t kCacheWarmUpNs = 1'000'000;
constexpr int64_t kCacheWakeUpNs = 3'000'000;
constexpr int64_t kCacheStaysAwakeNs = 5'000'000;

bool in_shared_cache(const Subject& subject) {
  return subject.level != "L1" && subject.level != "L2" && subject.level != "DRAM";
}

}  // namespace

PowerUp::PowerUp(Clock& clock, double probe_ns)
    : clock_(clock), traffic_(kTrafficMargin), started_at_(clock.now_ns()) {
  struct : Workload {
    void run(uint64_t /*iterations*/) override {}
  } this_core;
  while (clock_.now_ns() - started_at_ < kTrafficPatienceNs) {
    const int64_t start = clock_.now_ns();
    const double cycles = traffic_cycles(this_core, 8);
    if (static_cast<double>(clock_.now_ns() - start) < 9 * probe_ns) {
      probe_iterations_ *= 2;
    } else {
      traffic_.record(cycles);
    }
  }
}

// Runs `lead` times the probe's length before it times one.
double PowerUp::traffic_cycles(Workload& workload, uint64_t lead) {
  return workload.worst_core([this, lead] {
    const auto time_ns = [this](void (Clock::*probe)(uint64_t)) {
      const int64_t start = clock_.now_ns();
      (clock_.*probe)(probe_iterations_);
      return static_cast<double>(std::max<int64_t>(clock_.now_ns() - start, 1));
    };
    clock_.run_traffic_probe(lead * probe_iterations_ + 1);
    return time_ns(&Clock::run_traffic_probe) / time_ns(&Clock::run_probe);
  });
}

void PowerUp::load_store_units(Workload& workload) {
  const int64_t start = clock_.now_ns();
  if (start - traffic_checked_at_ < kTrafficStaysValidNs) return;
  // Where something else slows the probe, waiting is in vain, so it gets a share of the run at most.
  const int64_t allowed_ns = (start - started_at_) / 4 + 2 * kTrafficPatienceNs - waited_ns_;
  const int64_t deadline = start + std::min(allowed_ns, kTrafficPatienceNs);
  double cycles = traffic_cycles(workload, 0);
  while (traffic_.slow(cycles) && clock_.now_ns() < deadline) {
    cycles = traffic_cycles(workload, 16);
  }
  traffic_.record(cycles);
  traffic_checked_at_ = clock_.now_ns();
  waited_ns_ += traffic_checked_at_ - start;
}

void PowerUp::core(const Subject& subject, Workload& workload) {
  if (subject.level != "DRAM") load_store_units(workload);
  const int64_t start = clock_.now_ns();
  if (!subject.point->wide_vectors || start - wide_vectors_used_at_ < kVectorsStayAwakeNs) return;
  while (clock_.now_ns() - start < kVectorWakeUpNs) workload.run(4);
}

void PowerUp::shared_cache(const Subject& subject, Workload& workload, int64_t warming_since) {
  if (!in_shared_cache(subject)) return;
  const bool awake = warming_since - shared_cache_used_at_ < kCacheStaysAwakeNs;
  const int64_t end = warming_since + (awake ? kCacheWarmUpNs : kCacheWakeUpNs);
  while (clock_.now_ns() < end) workload.run(subject.iterations);
}

void PowerUp::used_by(const Subject& subject) {
  const int64_t now = clock_.now_ns();
  if (subject.point->wide_vectors) wide_vectors_used_at_ = now;
  if (in_shared_cache(subject)) shared_cache_used_at_ = now;
}

}  // namespace splitline
