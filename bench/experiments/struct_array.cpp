// struct_array: loops over arrays of the catalog's structs, in each of their layouts.

#include <algorithm>

#include "bench/experiments/struct_points.h"
#include "bench/patterns/builtin.h"
#include "layouts/variants/catalog.h"

namespace splitline {
namespace {

using patterns::Pattern;

// The comparisons that a type is in the catalog for.
struct Lesson {
  std::string type;
  Pattern pattern;
  std::vector<std::string> variants;
  std::vector<std::string> quick_variants;
  std::vector<std::string> headline_levels;  // of the first variant
};

const std::vector<Lesson> kLessons{
    {"Wasteful",
     Pattern::ScanHot,
     {"reordered", "packed", "line_padded", "misaligned", "soa"},
     {"reordered", "packed", "misaligned", "soa"},
     {"L1", "DRAM"}},
    {"Wasteful", Pattern::Update, {"reordered", "packed", "misaligned"}, {"reordered", "packed"}},
    {"Wasteful", Pattern::Gather, {"reordered", "packed"}, {"reordered", "packed"}},
    {"Request", Pattern::ScanHot, {"reordered", "hot_cold"}, {"reordered"}},
    {"Request", Pattern::Copy, {"reordered", "packed"}},
    {"Particle", Pattern::Update, {"misaligned", "line_padded", "soa"}, {"misaligned"}},
    {"Record", Pattern::ScanHot, {"hot_first", "hot_cold", "soa"}},
    {"Record", Pattern::Gather, {"hot_first", "hot_cold", "soa"}, {"hot_first"}, {"DRAM"}},
};

Lesson lesson_of(const std::string& type, Pattern pattern) {
  for (const Lesson& lesson : kLessons) {
    if (lesson.type == type && lesson.pattern == pattern) return lesson;
  }
  return {type, pattern};
}

std::vector<uint64_t> every_other_and_last(const std::vector<uint64_t>& counts) {
  std::vector<uint64_t> kept;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (i % 2 == 0 || i + 1 == counts.size()) kept.push_back(counts[i]);
  }
  return kept;
}

void plan_lesson(Planner& planner, StructPoints& points, const Lesson& lesson) {
  const bool asked =
      planner.overridden("pattern") || planner.overridden("variant") || planner.overridden("shift");
  std::vector<std::string> names = layouts::variant_names();
  if (planner.effort() == Effort::Quick && !asked) {
    if (lesson.quick_variants.empty()) return;
    names = lesson.quick_variants;
    names.insert(names.begin(), "declared");
  }
  std::vector<uint64_t> counts = points.count_grid(lesson.pattern);
  if (planner.by_effort(true, lesson.variants.empty() && !asked, false)) {
    counts = every_other_and_last(counts);
  }
  counts = chosen_counts(planner, counts);
  points.add(lesson.pattern, counts, planner.words("variant", names, layouts::variant_names()));

  for (const std::string& name : asked ? names : lesson.variants) {
    const layouts::Variant* variant = find_variant(points.variants(), name);
    if (variant == nullptr || name == "declared") continue;
    for (const LevelCount& at : points.typical_counts(lesson.pattern, *variant, counts)) {
      const std::vector<std::string>& levels = lesson.headline_levels;
      const bool headline = std::find(levels.begin(), levels.end(), at.level) != levels.end() &&
                            name == lesson.variants.front();
      points.compare(patterns::to_string(lesson.pattern), *variant, at, headline);
    }
  }
}

void plan_struct_array(Planner& planner) {
  const patterns::Loops& loops = patterns::builtin_loops(planner.machine().isa);
  const auto fetch = [&loops](const patterns::Traversal& traversal) {
    return find_loop(loops, traversal);
  };
  std::vector<std::string> all_types;
  for (const layouts::Subject& subject : layouts::catalog()) all_types.push_back(subject.spec.name);
  const std::vector<std::string> types = planner.words("type", all_types, all_types);
  const std::vector<Pattern> chosen = chosen_patterns(planner, patterns::pattern_names());
  for (const layouts::Subject& subject : layouts::catalog()) {
    if (std::find(types.begin(), types.end(), subject.spec.name) == types.end()) continue;
    StructPoints points(planner, subject, {.offers = fetch, .fetch = fetch});
    for (const Pattern pattern : chosen) {
      plan_lesson(planner, points, lesson_of(subject.spec.name, pattern));
    }
  }
}

}  // namespace

Experiment struct_array_experiment() {
  return {"struct_array", {"type", "pattern", "count", "variant", "shift"}, plan_struct_array};
}

}  // namespace splitline
