#include "bench/counters/hardware.h"

namespace splitline::counters {

std::optional<uint64_t> read_counter_register(uint32_t index) {
  uint32_t low = 0;
  uint32_t high = 0;
  asm volatile("lfence; rdpmc; lfence" : "=a"(low), "=d"(high) : "c"(index) : "memory");
  return uint64_t{high} << 32 | low;
}

void evict_line(const void* address) {
  asm volatile("clflush (%0); mfence" : : "r"(address) : "memory");
}

}  // namespace splitline::counters
