#pragma once

#include <cstddef>
#include <cstdint>

namespace splitline {

// What a kernel works on. Each family of kernels says what it reads here, and a kernel that walks
// an array leaves its position here for the next call.
struct KernelArgs {
  std::byte* first = nullptr;
  std::byte* second = nullptr;
  uint64_t stride = 0;
  uint64_t length = 0;
  uint64_t cursor = 0;
  const void* extra = nullptr;
};

// The one signature of everything that is timed. `iterations` is at least 1. The result is a
// checksum where the kernel has one.
using Kernel = uint64_t (*)(KernelArgs* args, uint64_t iterations);

}  // namespace splitline
