// Calling a method: inlined, directly, and through a 16-byte interface value.

#include <array>
#include <cstring>

#include "bench/claims/experiments/loop.h"
#include "bench/claims/experiments/sweep.h"

namespace splitline::claims {
namespace {

struct MethodTable {
  const void* interface_type;
  const void* dynamic_type;
  uint32_t hash;
  uint64_t (*method)(const uint64_t* receiver);
};

struct InterfaceValue {
  const MethodTable* table;
  const uint64_t* data;
};

// The bodies differ, so that no compiler or linker folds them into one target.
template <uint64_t kType>
SPLITLINE_OUT_OF_LINE uint64_t method_of(const uint64_t* receiver) {
  return opaque(*receiver + kType + 1);
}

constexpr std::array<MethodTable, 4> kMethodTables{{{.method = method_of<0>},
                                                    {.method = method_of<1>},
                                                    {.method = method_of<2>},
                                                    {.method = method_of<3>}}};
constexpr uint64_t kReceivers = 256;

enum class Dispatch { Inlined, Direct, Predictable, Unpredictable };

// All forms visit the same receivers in one random order, too long for a predictor to learn.
template <Dispatch kDispatch>
void fill_interface(Point& point, uint64_t calls) {
  const uint64_t bytes = kReceivers * (sizeof(InterfaceValue) + sizeof(uint64_t)) + calls;
  set_loop(point, {bytes, kBlock}, [calls](Visit visit) {
    auto* values = take_array<InterfaceValue>(visit.memory, kReceivers);
    auto* data = take_array<uint64_t>(visit.memory, kReceivers);
    auto* order = take_array<uint8_t>(visit.memory, calls);
    for (uint64_t i = 0; i < kReceivers; ++i) {
      const uint64_t type = kDispatch == Dispatch::Unpredictable ? i % kMethodTables.size() : 0;
      data[i] = i - type;
      values[i] = {&kMethodTables[type], &data[i]};
    }
    for (uint64_t i = 0; i < calls; i += sizeof(uint64_t)) {
      const uint64_t draws = scramble(visit.seed + i);
      std::memcpy(order + i, &draws, sizeof draws);
    }
    return sum_over(calls, [values, order](uint64_t i) {
      const InterfaceValue& value = values[order[i]];
      if constexpr (kDispatch == Dispatch::Inlined) return *value.data + 1;
      if constexpr (kDispatch == Dispatch::Direct) return method_of<0>(value.data);
      return value.table->method(value.data);
    });
  });
}

}  // namespace

Sweep interface_sweep() {
  return {.series = kInterface,
          .model_of = "Go's interface values",
          .least = kBlock,
          .most = uint64_t{1} << 24,
          .forms = {{"direct", fill_interface<Dispatch::Direct>},
                    {"inlined", fill_interface<Dispatch::Inlined>},
                    {"predictable", fill_interface<Dispatch::Predictable>,
                     "an interface call on one type, beside a direct call"},
                    {"unpredictable", fill_interface<Dispatch::Unpredictable>,
                     "an interface call on one of four types at random, beside a direct call"}}};
}

}  // namespace splitline::claims
