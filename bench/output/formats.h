#pragma once

#include <string>

#include "bench/result/result.h"

namespace splitline {

// The result file; docs/format.md describes it.
std::string to_json(const Result& result);

// One row a point, with five columns a metric.
std::string to_csv(const Result& result);

// The machine, a table that fits one screen, and the findings.
std::string to_console(const Result& result, bool colour);

}  // namespace splitline
