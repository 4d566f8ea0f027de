#include <cpuid.h>
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "bench/machine/cpu.h"

namespace splitline {
namespace {

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Leaf cpuid(unsigned number) {
  Leaf leaf;
  __cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  return leaf;
}

std::string characters(std::initializer_list<unsigned> registers) {
  std::string text(4 * registers.size(), '\0');
  std::memcpy(text.data(), registers.begin(), text.size());
  text.resize(std::strlen(text.c_str()));
  return text;
}

std::string brand() {
  std::string name;
  for (unsigned number = 0x80000002; number <= 0x80000004; ++number) {
    const Leaf leaf = cpuid(number);
    name += characters({leaf.eax, leaf.ebx, leaf.ecx, leaf.edx});
  }
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

// Cloud machines often name no more than "AMD EPYC".
std::string_view zen_generation(unsigned family, unsigned model) {
  if (family == 23) return model < 0x30 ? "Zen" : "Zen 2";
  if (family == 25) return model < 0x10 || (model >= 0x20 && model < 0x60) ? "Zen 3" : "Zen 4";
  return family == 26 && (model < 0x50 || (model >= 0x60 && model < 0x80)) ? "Zen 5" : "";
}

}  // namespace

// These checks include the kernel's support for the wider registers.
Isa detect_isa() {
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  if (avx512) return {"avx512", 64};
  return __builtin_cpu_supports("avx2") ? Isa{"avx2", 32} : Isa{"sse2", 16};
}

void identify_cpu(Machine& machine) {
  const Leaf maker = cpuid(0);
  const Leaf version = cpuid(1);
  const std::string vendor = characters({maker.ebx, maker.edx, maker.ecx});
  unsigned family = (version.eax >> 8) & 0xf;
  unsigned model = (version.eax >> 4) & 0xf;
  if (family >= 6) model |= (version.eax >> 12) & 0xf0;
  if (family == 0xf) family += (version.eax >> 20) & 0xff;

  machine.arch = "x86_64";
  machine.isa = detect_isa();
  machine.cpu_id = fmt::format("{}-{}-{:X}-{:X}", vendor, family, model, version.eax & 0xf);
  machine.cpu_name = brand();
  if (const auto zen = zen_generation(family, model); vendor == "AuthenticAMD" && !zen.empty()) {
    machine.cpu_name += fmt::format(" ({})", zen);
  }
  if ((version.ecx >> 31) != 0) {
    const Leaf leaf = cpuid(0x40000000);
    const std::string signature = characters({leaf.ebx, leaf.ecx, leaf.edx});
    machine.hypervisor = signature == "KVMKVMKVM" ? "KVM"
                         : signature.empty()      ? "unnamed"
                                                  : signature;
    if (signature == "TCGTCGTCGTCG") machine.emulator = "the CPU says that it is QEMU's";
  }
}

}  // namespace splitline
