#include "bench/tools/bench_struct/measure/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/structs/advice/layout_source.h"
#include "bench/structs/orders/field_order.h"
#include "bench/structs/orders/orders.h"
#include "bench/support/text.h"

namespace splitline::tools {
namespace {

using layouts::Candidate;
using structs::Contest;
using structs::Study;

constexpr size_t kSummaryWidth = 100;

std::string wrapped(const std::string& words, size_t indent = 0) {
  return text::wrap(text::printable(words), kSummaryWidth, indent) + '\n';
}

std::string summary_heading(const Study& study, const std::vector<Contest>& contests,
                            const Context& context) {
  const layouts::UsedStruct& used = study.used();
  std::vector<std::string> hot;
  for (const layouts::FieldPath& path : used.usage.hot_paths()) hot.push_back(path.name);
  const bool all_hot =
      hot.size() > 1 && hot.size() == study.user().names.size() && study.body() == nullptr;
  const Candidate& declared = study.candidates().front();
  const std::string storage =
      used.usage.has_only_writers() ? "as one object that threads share"
      : declared.heap_bytes != 0
          ? fmt::format("allocated one by one, at {} bytes each", declared.heap_bytes)
      : declared.shift != 0
          ? fmt::format("in an array that malloc starts {} bytes into a cache line", declared.shift)
          : "in an array";
  const bool huge = std::ranges::any_of(contests, [&](const Contest& contest) {
    return study.pages().are_huge_for(contest.count * declared.size());
  });
  return wrapped(fmt::format(
      "{}, {}, {}. {} Timed on {}, and compiled by {}.{}", used.spec.name,
      text::counted(declared.size(), "byte"), storage,
      all_hot ? "All fields are hot; --hot or --loop names those that you use."
              : fmt::format("The hot fields are {}.", fmt::join(hot, ", ")),
      context.machine.cpu_name, context.compiler,
      huge ? " Large arrays are on huge pages, as your program's would be on this system." : ""));
}

std::string speed_cell(const Contest& contest, const Candidate& candidate) {
  if (candidate.change == layouts::Change::none)
    return text::number(contest.declared->metrics.at("ns").estimate.value) + " ns ";
  const std::optional<Estimate> speed_up = contest.speed_up(candidate.name);
  if (!speed_up) return "- ";
  const bool noisy = speed_up->relative_half_width() > 0.1;
  return fmt::format("{:.{}f}{}", speed_up->value,
                     speed_up->value < 9.995   ? 2
                     : speed_up->value < 99.95 ? 1
                                               : 0,
                     noisy ? "?" : " ");
}

// A row for each pattern and count, and a column for each variant.
std::string speed_table(const std::vector<Contest>& contests,
                        const std::vector<const Candidate*>& columns, const std::string& loop) {
  const auto width = [](const Candidate* candidate) {
    return std::max<size_t>(candidate->name.size(), 5) + 1;
  };
  std::string rows = fmt::format("{:<9}{:>9} {:<4}", "pattern", "count", "");
  for (const Candidate* candidate : columns)
    rows += fmt::format("{:>{}}", candidate->name, width(candidate));
  for (const Contest& contest : contests) {
    rows += fmt::format("\n{:<9}{:>9} {:<5}", contest.pattern, contest.count,
                        contest.pattern == "writers" ? "" : contest.declared->level);
    for (const Candidate* candidate : columns)
      rows += fmt::format("{:>{}}", speed_cell(contest, *candidate), width(candidate));
    rows.erase(rows.find_last_not_of(' ') + 1);
  }
  return fmt::format("\nTime per element as declared, and each variant's speed-up in {}:\n{}{}\n",
                     loop == "user" ? "your loop" : loop + " loops", rows,
                     rows.contains('?')
                         ? "\n(? marks a noisy figure, whose interval is wider than 10% each way)"
                         : "");
}

// A row for each pattern and count of the experiment `field_order`.
std::string orders_table(const Result& result) {
  const auto cell = [](const PointResult* point) -> std::string {
    if (point == nullptr) return "-";
    return fmt::format("{:.2f}", point->versus ? 1 / point->versus->ratio.value : 1);
  };
  constexpr auto kRow = "{:<9}{:>9} {:<5}{:>7}{:>9}{:>8}{:>9}{:>15}{:>11}{:>12}\n";
  std::string rows;
  for (const orders::Spread& spread : orders::spreads_in(result)) {
    const Axes& axes = spread.declared->axes;
    rows += fmt::format(
        kRow, axis_word(axes, "pattern"), axis_number(axes, "count"), spread.declared->level,
        spread.fastest_first.size(), cell(spread.fastest_first.back()), cell(&spread.median()),
        cell(spread.fastest_first.front()), cell(spread.named(orders::kLargestFirst)),
        cell(spread.named(orders::kHotFirst)), cell(spread.named(orders::kModelBest)));
  }
  if (rows.empty()) return "";
  return "\nSpeed-ups of the field orders over the declared one, in one loop that serves them "
         "all:\n" +
         fmt::format(kRow, "pattern", "count", "", "orders", "slowest", "median", "fastest",
                     orders::kLargestFirst, orders::kHotFirst, orders::kModelBest) +
         rows;
}

std::string legend(const std::vector<const Candidate*>& columns) {
  constexpr size_t kIndent = 24;
  std::string rows = "\n";
  for (const Candidate* candidate : columns) {
    const bool own_reason = candidate->refusal && candidate->parts.front().spec.fixed.empty();
    rows += fmt::format("{:<12}{:>8} B  ", candidate->name,
                        candidate->heap_bytes != 0 ? candidate->heap_bytes : candidate->size()) +
            wrapped(candidate->description + "." +
                        (own_reason ? " Not advised: " + *candidate->refusal + "." : ""),
                    kIndent);
  }
  return rows;
}

}  // namespace

std::string answer_text(const Study& study, const structs::Answer& answer) {
  std::string out = wrapped("Answer: " + answer.headline);
  for (const std::string& detail : answer.details) out += "  " + wrapped(detail, 4);
  if (answer.choice == nullptr || !study.user().record) return out;
  out += "\n";
  for (const std::string& line : layout_source(study.user(), *answer.choice))
    out += "    " + text::printable(line) + "\n";
  return out + "\n" + wrapped(what_to_mind(study.user(), *answer.choice));
}

std::string measure_summary(const Study& study, const structs::Answer& answer,
                            const Result& result) {
  const std::vector<Contest> contests =
      structs::contests_of(result, study.used().spec.name, study.loop());
  std::vector<const Candidate*> columns;
  for (const Candidate& candidate : study.candidates()) {
    const auto has_it = [&](const Contest& contest) {
      return contest.others.contains(candidate.name);
    };
    if (candidate.change == layouts::Change::none ||
        std::any_of(contests.begin(), contests.end(), has_it))
      columns.push_back(&candidate);
  }
  return summary_heading(study, contests, result.context) +
         (contests.empty() ? "" : speed_table(contests, columns, study.loop()) + legend(columns)) +
         orders_table(result) + "\n" + answer_text(study, answer);
}

}  // namespace splitline::tools
