#include "bench/counters/system.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "bench/counters/hardware.h"
#include "bench/machine/system_files.h"

namespace splitline::counters {
namespace {

// A seccomp filter may answer the call by killing the caller, so a child goes first.
bool call_is_fatal() {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    syscall(SYS_perf_event_open, nullptr, 0, -1, -1, 0);
    _exit(0);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status);
}

class HostSystem final : public System {
 public:
  int open(const perf_event_attr& attributes, int cpu, int leader) override {
    if (prctl(PR_GET_SECCOMP) > 0) {
      static const bool fatal = call_is_fatal();
      if (fatal) return -EPERM;
    }
    const auto result =
        syscall(SYS_perf_event_open, &attributes, 0, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    return result < 0 ? -errno : static_cast<int>(result);
  }

  void close(int descriptor) override { ::close(descriptor); }

  void set_enabled(int descriptor, bool enabled) override {
    ioctl(descriptor, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }

  size_t read(int descriptor, std::span<uint64_t> words) override {
    const ssize_t bytes = ::read(descriptor, words.data(), words.size_bytes());
    return bytes < 0 ? 0 : bytes / sizeof(uint64_t);
  }

  const perf_event_mmap_page* map(int descriptor) override {
    void* page = mmap(nullptr, getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);
    return page == MAP_FAILED ? nullptr : static_cast<const perf_event_mmap_page*>(page);
  }

  void unmap(const perf_event_mmap_page* page) override {
    munmap(const_cast<perf_event_mmap_page*>(page), getpagesize());
  }

  std::optional<uint64_t> read_register(uint32_t index) override {
    return read_counter_register(index);
  }

  std::string file(const std::string& path) override { return read_system_file(path); }

  std::vector<std::string> folder(const std::string& path) override {
    std::vector<std::string> names;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(path, unreadable)) {
      names.push_back(entry.path().filename());
    }
    return names;
  }
};

}  // namespace

System& host_system() {
  static HostSystem system;
  return system;
}

}  // namespace splitline::counters
