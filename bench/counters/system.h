#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace splitline::counters {

// All that the counters ask of the kernel and the CPU, so that tests can script it.
class System {
 public:
  virtual ~System() = default;

  // perf_event_open for the calling thread. Returns a descriptor or minus errno.
  virtual int open(const perf_event_attr& attributes, int cpu, int leader) = 0;
  virtual void close(int descriptor) = 0;
  virtual void set_enabled(int descriptor, bool enabled) = 0;
  // Returns how many words were read.
  virtual size_t read(int descriptor, std::span<uint64_t> words) = 0;

  // Null where the kernel refuses.
  virtual const perf_event_mmap_page* map(int descriptor) = 0;
  virtual void unmap(const perf_event_mmap_page* page) = 0;
  virtual std::optional<uint64_t> read_register(uint32_t index) = 0;

  // Empty where they cannot be read.
  virtual std::string file(const std::string& path) = 0;
  virtual std::vector<std::string> folder(const std::string& path) = 0;
};

System& host_system();

}  // namespace splitline::counters
