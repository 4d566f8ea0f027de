#pragma once

#include <vector>

#include "bench/counters/counters.h"
#include "bench/counters/pmu.h"
#include "bench/counters/system.h"

namespace splitline::counters {

// Open events that run together.
class Group {
 public:
  Group(System& system, Pmu pmu) : system_(system), pmu_(std::move(pmu)) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  // Keeps the event only if the group then really runs: the kernel opens groups that cannot, as it
  // overlooks the counters that others hold. Returns 0, EBUSY for that, or the error of the open.
  int add(const EventCode& code);

  void start();
  void stop();

  // As Counters::read.
  bool read(CounterReading& reading);

  [[nodiscard]] bool reads_in_user_space() const { return read_in_user_space_; }

 private:
  struct Member {
    int descriptor;
    const perf_event_mmap_page* page;
  };

  void drop_last();
  // Each returns the time that the group has spent enabled but off the hardware.
  std::optional<uint64_t> sample(CounterReading& reading);
  std::optional<uint64_t> sample_registers(CounterReading& reading);
  std::optional<uint64_t> sample_by_call(CounterReading& reading);

  System& system_;
  Pmu pmu_;
  std::vector<Member> members_;
  std::optional<uint64_t> time_off_;
  bool read_in_user_space_ = false;
};

}  // namespace splitline::counters
