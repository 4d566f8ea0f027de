#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bench/machine/machine.h"
#include "bench/result/result.h"

namespace splitline {

inline constexpr size_t kLargestCounterGroup = 16;

// Running totals, in the order of the selected group's metrics.
using CounterReading = std::array<uint64_t, kLargestCounterGroup>;

// The validated events of the calling thread, in groups that each fit the hardware.
class Counters {
 public:
  virtual ~Counters() = default;

  // The metric names of each group; none where nothing can be counted. `cycles` is in every group
  // if it is in any.
  [[nodiscard]] virtual const std::vector<std::vector<std::string>>& groups() const = 0;

  // Makes this the one group that runs. Free when it already is.
  virtual void select(size_t group) = 0;

  // False if the group was off the hardware at any time since the last read or `select`.
  virtual bool read(CounterReading& reading) = 0;

  // Every default and requested metric, counted or not.
  [[nodiscard]] virtual const std::vector<CounterStatus>& statuses() const = 0;
};

// Call on the pinned measuring thread. Throws std::invalid_argument for a `requested` event that is
// unknown or cannot be counted.
std::unique_ptr<Counters> open_counters(const Machine& machine,
                                        const std::vector<std::string>& requested);

}  // namespace splitline
