#include <array>
#include <utility>

#include "bench/counters/hardware.h"

namespace splitline::counters {
namespace {

constexpr uint32_t kCycleRegister = 31;

template <uint32_t Index>
uint64_t read_fixed_register() {
  uint64_t value = 0;
  if constexpr (Index == kCycleRegister) {
    asm volatile("isb\n mrs %0, pmccntr_el0\n isb" : "=r"(value) : : "memory");
  } else {
    asm volatile("isb\n mrs %0, pmevcntr%c1_el0\n isb" : "=r"(value) : "i"(Index) : "memory");
  }
  return value;
}

// A register's name is part of the instruction.
template <uint32_t... Index>
constexpr auto register_readers(std::integer_sequence<uint32_t, Index...> /*indices*/) {
  return std::array{&read_fixed_register<Index>...};
}

}  // namespace

std::optional<uint64_t> read_counter_register(uint32_t index) {
  static constexpr auto kReaders =
      register_readers(std::make_integer_sequence<uint32_t, kCycleRegister + 1>());
  if (index >= kReaders.size()) return std::nullopt;
  return kReaders[index]();
}

void evict_line(const void* address) {
  asm volatile("dc civac, %0\n dsb sy" : : "r"(address) : "memory");
}

}  // namespace splitline::counters
