#include "bench/counters/group.h"

#include <algorithm>
#include <atomic>
#include <cerrno>

namespace splitline::counters {
namespace {

struct PageSample {
  uint64_t count;
  uint64_t time_off;
};

// The protocol of <linux/perf_event.h>. The kernel changes the page only while this thread is
// interrupted, and then changes `lock` too.
std::optional<PageSample> sample_page(System& system, const volatile perf_event_mmap_page& page) {
  while (true) {
    const uint32_t lock = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const uint32_t index = page.index;
    if (page.cap_user_rdpmc == 0 || index == 0) return std::nullopt;
    const std::optional<uint64_t> raw = system.read_register(index - 1);
    if (!raw) return std::nullopt;
    // The register counts up from a negative start and through zero, in fewer than 64 bits.
    const int spare_bits = 64 - page.pmc_width;
    const int64_t value = static_cast<int64_t>(*raw << spare_bits) >> spare_bits;
    const PageSample sample{static_cast<uint64_t>(page.offset) + static_cast<uint64_t>(value),
                            page.time_enabled - page.time_running};
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == lock) return sample;
  }
}

}  // namespace

Group::~Group() {
  while (!members_.empty()) drop_last();
}

void Group::drop_last() {
  if (members_.back().page != nullptr) system_.unmap(members_.back().page);
  system_.close(members_.back().descriptor);
  members_.pop_back();
}

int Group::add(const EventCode& code) {
  if (members_.size() == kLargestCounterGroup) return EBUSY;
  const bool leader = members_.empty();
  const int descriptor =
      system_.open(pmu_.attributes(code, leader), pmu_.cpu, leader ? -1 : members_[0].descriptor);
  if (descriptor < 0) return -descriptor;
  const bool has_register = pmu_.registers_usable && !code.software();
  members_.push_back({descriptor, has_register ? system_.map(descriptor) : nullptr});

  CounterReading reading{};
  start();
  const bool runs = read(reading);
  stop();
  if (!runs) drop_last();
  return runs ? 0 : EBUSY;
}

void Group::start() {
  system_.set_enabled(members_[0].descriptor, true);
  CounterReading reading{};
  time_off_ = sample(reading);
}

void Group::stop() { system_.set_enabled(members_[0].descriptor, false); }

bool Group::read(CounterReading& reading) {
  const std::optional<uint64_t> before = time_off_;
  time_off_ = sample(reading);
  if (time_off_) return time_off_ == before;
  // A pinned group that lost its counters stays in error until it is enabled again.
  system_.set_enabled(members_[0].descriptor, true);
  time_off_ = sample(reading);
  return false;
}

std::optional<uint64_t> Group::sample(CounterReading& reading) {
  const std::optional<uint64_t> time_off = sample_registers(reading);
  read_in_user_space_ = time_off.has_value();
  return time_off ? time_off : sample_by_call(reading);
}

std::optional<uint64_t> Group::sample_registers(CounterReading& reading) {
  if (std::any_of(members_.begin(), members_.end(),
                  [](const Member& member) { return member.page == nullptr; })) {
    return std::nullopt;
  }
  uint64_t time_off = 0;
  for (size_t i = 0; i < members_.size(); ++i) {
    const std::optional<PageSample> sample = sample_page(system_, *members_[i].page);
    if (!sample) return std::nullopt;
    reading[i] = sample->count;
    if (i == 0) time_off = sample->time_off;
  }
  return time_off;
}

std::optional<uint64_t> Group::sample_by_call(CounterReading& reading) {
  constexpr size_t kHeader = 3;  // members, time enabled, time running
  std::array<uint64_t, kHeader + kLargestCounterGroup> words{};
  if (system_.read(members_[0].descriptor, words) != kHeader + members_.size()) return std::nullopt;
  std::copy_n(words.begin() + kHeader, members_.size(), reading.begin());
  return words[1] - words[2];
}

}  // namespace splitline::counters
