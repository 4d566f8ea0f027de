#include "bench/structs/pages.h"

#include "bench/machine/system_files.h"

namespace splitline::structs {

ProgramPages::ProgramPages(const Machine& machine, layouts::Storage storage,
                           std::string_view compiler) {
  // Up to 1.20, Go's runtime asks for huge pages itself (sysUsedOS in runtime/mem_linux.go).
  const bool runtime_asks = number_after(compiler, "go version go1.").value_or(UINT64_MAX) <= 20;
  // A heap of small objects grows in steps that are too short for a huge page.
  if (machine.huge_page_bytes == 0 || storage == layouts::Storage::heap) return;
  // A shorter array need not cover an aligned huge page.
  if (machine.huge_pages_by_default || runtime_asks) huge_from_ = 2 * machine.huge_page_bytes;
}

void ProgramPages::place(Point& point) const {
  if (point.pool != Pool::Uniform || !are_huge_for(point.memory_bytes)) return;
  point.pool = Pool::HugeUniform;
  if (!point.window) return;
  const auto window = std::make_shared<Point>(*point.window);
  window->pool = point.pool;
  point.window = window;
}

}  // namespace splitline::structs
