#include "bench/machine/settings.h"

#include <fmt/format.h>

#include "bench/machine/system_files.h"

namespace splitline {
namespace {

bool mentions(std::string_view text, std::string_view part) { return text.contains(part); }

// The value of the first line such as "key\t: value".
std::string value_of(const std::string& text, std::string_view key) {
  const size_t line = ("\n" + text).find(fmt::format("\n{}", key));
  if (line == std::string::npos) return "";
  const size_t start = std::min(text.find_first_not_of(" \t:", line + key.size()), text.size());
  return text.substr(start, text.find('\n', start) - start);
}

// The kernel's words are in fs/proc/array.c. A CPU that is "not vulnerable" needs no mitigation.
std::optional<bool> store_bypass_disabled(const std::string& state) {
  if (mentions(state, "mitigated")) return true;
  if (mentions(state, "vulnerable")) return false;
  return std::nullopt;
}

}  // namespace

void read_settings(Machine& machine, const std::filesystem::path& root) {
  const std::filesystem::path cpus = root / "sys/devices/system/cpu";
  machine.governor =
      read_system_file(cpus / fmt::format("cpu{}/cpufreq/scaling_governor", machine.cpu));
  machine.smt = read_system_file(cpus / "smt/control");
  machine.microcode = value_of(read_system_file(root / "proc/cpuinfo"), "microcode");
  machine.store_bypass_disabled = store_bypass_disabled(
      value_of(read_system_file(root / "proc/self/status"), "Speculation_Store_Bypass"));

  const std::filesystem::path huge = root / "sys/kernel/mm/transparent_hugepage";
  const std::string mode = read_system_file(huge / "enabled");
  machine.huge_pages_by_default = mentions(mode, "[always]");
  machine.huge_page_bytes =
      mentions(mode, "[never]")
          ? 0
          : number_after(read_system_file(huge / "hpage_pmd_size")).value_or(0);
}

std::string hypervisor_in_firmware(const std::filesystem::path& root) {
  const std::string product = read_system_file(root / "sys/class/dmi/id/product_name");
  // EC2's bare metal has the same vendor as its virtual machines.
  if (mentions(product, ".metal")) return "";
  const std::string names = product + read_system_file(root / "sys/class/dmi/id/sys_vendor") +
                            read_system_file(root / "sys/firmware/devicetree/base/compatible");
  for (const char* sign :
       {"Amazon EC2", "Apple Virtualization", "Google Compute", "KubeVirt", "KVM", "OpenStack",
        "Parallels", "QEMU", "VirtualBox", "Virtual Machine", "VMware", "Xen", "dummy-virt"}) {
    if (mentions(names, sign)) return sign;
  }
  return "";
}

}  // namespace splitline
