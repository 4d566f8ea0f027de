#include "bench/structs/plain/points.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "bench/engine/slices.h"
#include "bench/engine/team.h"
#include "bench/structs/compile.h"
#include "bench/structs/plain/bodies.h"
#include "bench/structs/writers.h"
#include "layouts/candidates/allocator.h"

namespace splitline::structs {
namespace {

using layouts::Candidate;
using layouts::FieldPath;
using patterns::Pattern;

// A plain loop takes one number at a time, as far as the model can know.
constexpr uint64_t kScalarBytes = 8;
// Values up to this size are copied to new pages for each visit. Which pages an array gets decides
// how well it fits L2, and the interval should show that.
constexpr uint64_t kLargestMovedPopulation = 4 << 20;
// A call into Go takes microseconds.
constexpr std::chrono::microseconds kLeastGoRun{100};

std::vector<FieldPath> written_or_not(std::vector<FieldPath> paths, bool written) {
  for (FieldPath& path : paths) path.written = written;
  return paths;
}

// The arrays of a split layout lie as if they were allocated one after another. Large ones then all
// start in the same cache set, and the user's program pays for that too.
patterns::Placement as_allocated(const PlainPoint& plain, layouts::Language allocator,
                                 uint64_t count, uint64_t line_bytes) {
  patterns::Placement placement = place(plain.traversal, count, plain.candidate->shift, line_bytes);
  if (placement.copy_distance != 0) return placement;
  const std::vector<patterns::TouchedArray>& arrays = plain.traversal.arrays;
  for (size_t i = 1; i < arrays.size(); ++i) {
    const uint64_t align = plain.candidate->parts[arrays[i].part].layout.align;
    placement.starts[i] = layouts::round_up(
        placement.starts[i - 1] + heap_bytes(allocator, count * arrays[i - 1].stride, align),
        align);
    placement.bytes = placement.starts[i] + count * arrays[i].stride;
  }
  return placement;
}

}  // namespace

PlainPoints::PlainPoints(const UserStruct& user, const layouts::UsedStruct& used,
                         const UserLoop* body)
    : used_(used),
      body_(body),
      library_(user.spec.language, user.toolchain),
      writers_(layouts::Language::c,
               user.spec.language == layouts::Language::c ? user.toolchain : Toolchain{}) {}

Axes PlainPoints::further_axes() const {
  Axes axes{{"loop", body_ != nullptr ? "user" : "plain"}};
  if (used_.usage.storage == layouts::Storage::heap) axes.push_back({"storage", "heap"});
  return axes;
}

bool PlainPoints::can_run(const Candidate& candidate) const {
  if (candidate.change == layouts::Change::misplacement) return false;
  if (candidate.change != layouts::Change::packing) return true;
  // The user's body works on the real atomics and classes, which need their alignment.
  const bool has_real_types = body_ != nullptr || used_.spec.language == layouts::Language::go;
  return !has_real_types || !refusal(used_.spec, candidate.parts, {.packing = true});
}

uint64_t PlainPoints::own_memory(const Candidate& candidate, uint64_t count) const {
  if (body_ == nullptr || !can_run(candidate)) return 0;
  return place(traverse(body_->paths(), candidate, Pattern::ScanHot), count, 0, 64).bytes;
}

PlainStep PlainPoints::step_for(const std::string& purpose, const Candidate& candidate,
                                patterns::Traversal traversal) {
  std::vector<Ordered>& alike = ordered_[purpose];
  for (const Ordered& ordered : alike) {
    if (ordered.candidate == &candidate) return ordered.step;
  }
  check_limits(traversal);
  const size_t loop = body_ != nullptr
                          ? library_.add(body_->over(candidate, visits_of(traversal.pattern)),
                                         candidate.change == layouts::Change::packing)
                          : library_.add(plain_loop(candidate, traversal, library_.dialect()));
  alike.push_back({&candidate, {loop, std::move(traversal), patterns::kElementsPerIteration}});
  return alike.back().step;
}

void PlainPoints::fill(Point& point, const Machine& machine, const Candidate& candidate,
                       Pattern pattern, uint64_t count) {
  patterns::Traversal traversal = traverse(used_, candidate, pattern);
  if (body_ != nullptr) {
    traversal = traverse(body_->paths(), candidate, pattern);
  } else {
    traversal.paths = written_or_not(traversal.paths, pattern == Pattern::Update);
  }
  fill_from(
      point, machine,
      {&library_, &candidate, {step_for(to_string(pattern), candidate, traversal)}, traversal},
      count);
}

void PlainPoints::fill_mix(Point& point, const Machine& machine, const Candidate& candidate,
                           const std::vector<uint64_t>& elements, uint64_t count) {
  PlainPoint plain{&library_, &candidate};
  std::vector<FieldPath> paths;
  Pattern overall = Pattern::ScanHot;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (elements[i] == 0) continue;
    const layouts::UseGroup& group = used_.usage.groups[i];
    const Pattern pattern = group.order == layouts::VisitOrder::sequential ? Pattern::ScanHot
                            : group.order == layouts::VisitOrder::random   ? Pattern::Gather
                                                                           : Pattern::Chase;
    plain.steps.push_back(
        step_for(fmt::format("group {}", i), candidate, traverse(group.paths, candidate, pattern)));
    plain.steps.back().elements = elements[i];
    paths.insert(paths.end(), group.paths.begin(), group.paths.end());
    if (is_random(pattern)) overall = pattern;
  }
  plain.traversal = traverse(paths, candidate, overall);
  fill_from(point, machine, std::move(plain), count);
}

void PlainPoints::fill_from(Point& point, const Machine& machine, PlainPoint plain,
                            uint64_t count) {
  plain.placement = as_allocated(plain, used_.spec.language, count, machine.line_bytes);
  plain.tables = tables_.try_emplace(count, std::make_shared<VisitTables>(count)).first->second;
  point.operations_per_iteration = 0;
  for (const PlainStep& step : plain.steps) point.operations_per_iteration += step.elements;
  point.footprint = footprint_of(plain.traversal, plain.placement, kScalarBytes);
  if (plain.candidate->heap_bytes != 0) {
    point.footprint.streams.push_back({layouts::round_up(plain.placement.bytes, machine.page_bytes),
                                       sizeof(void*),
                                       {{0, sizeof(void*)}}});
  }
  const uint64_t working_set = working_set_of(point.footprint, machine);
  plain.warm_up_elements = static_cast<uint64_t>(
      static_cast<double>(warm_pass_bytes(working_set, machine.last_cache_bytes())) /
      static_cast<double>(working_set) * static_cast<double>(count));
  if (is_random(plain.traversal.pattern))
    plain.warm_up_visits = std::min(count, draws_to_warm_pages(plain.placement, machine));
  point.warms_by_passes = true;
  point.wide_vectors = machine.isa.vector_bytes > 16;
  if (used_.spec.language == layouts::Language::go) point.least_run = kLeastGoRun;

  const bool uniform = body_ == nullptr;
  const bool in_pool = uniform || plain.placement.bytes <= kLargestMovedPopulation;
  point.pool = uniform ? Pool::Uniform : Pool::Scratch;
  point.memory_bytes = in_pool ? plain.placement.bytes + (uniform ? 0 : machine.page_bytes) : 0;
  // A window is cold only if it needs no values or pointers written first, and a call into Go
  // would be a large part of its time.
  if (uniform && plain.steps.size() == 1 && plain.candidate->heap_bytes == 0 &&
      point.least_run.count() == 0) {
    allow_slices(point, machine,
                 [&](Point& window, uint64_t fewer) { fill_from(window, machine, plain, fewer); });
  }
  point.open = [this, uniform, in_pool,
                shared = std::make_shared<PlainPoint>(std::move(plain))](const Visit& visit) {
    if (uniform) return open_plain(*shared, visit.memory, visit.seed, true);
    std::byte* values = population_of(*shared).memory();
    if (in_pool) std::memcpy(visit.memory, values, shared->placement.bytes);
    return open_plain(*shared, in_pool ? visit.memory : values, visit.seed, false);
  };
}

Population& PlainPoints::population_of(const PlainPoint& plain) {
  return populations_
      .try_emplace({plain.candidate, plain.placement.count}, *plain.candidate, body_->members(),
                   plain.traversal, plain.placement, 1, pages_.are_huge_for(plain.placement.bytes))
      .first->second;
}

void PlainPoints::fill_writers(Point& point, const Machine& machine, const Candidate& candidate) {
  const auto writers = std::make_shared<std::vector<PlainPoint>>();
  for (const auto& [traversal, placement] : place_writers(point, used_, candidate, machine)) {
    const PlainStep step{writers_.add(writer_loop(candidate, traversal)), traversal,
                         patterns::kElementsPerIteration};
    writers->push_back({&writers_, &candidate, {step}, traversal, placement});
  }
  point.open = [writers, cpus = point.other_cpus](const Visit& visit) {
    std::vector<std::unique_ptr<Workload>> members;
    for (const PlainPoint& writer : *writers)
      members.push_back(open_plain(writer, visit.memory, visit.seed, true));
    return make_team(std::move(members), cpus);
  };
}

void PlainPoints::compile(const Machine& machine) {
  for (PlainLibrary* library : {&library_, &writers_}) {
    if (!library->empty()) library->compile();
  }
  pages_ = {machine, used_.usage.storage, library_.compiler()};
}

bool PlainPoints::check() {
  bool changed = true;
  for (const auto& [purpose, alike] : ordered_) {
    std::optional<Outputs> first;
    for (const auto& [candidate, step] : alike) {
      if (!library_.has(step.loop)) continue;
      const Outputs outputs = try_out(library_, *candidate, step,
                                      body_ != nullptr ? body_->members() : step.traversal.paths);
      if (!first) first = outputs;
      changed &= outputs.changed;
      if (outputs.agrees_with(*first)) continue;
      const std::string fact =
          fmt::format("computes another result over the {} layout than over {}", candidate->name,
                      alike.front().candidate->name);
      if (body_ == nullptr)
        throw std::runtime_error(
            fmt::format("the plain {} loop {}, so its times would mean nothing. Try another "
                        "compiler or other flags.",
                        purpose, fact));
      throw std::invalid_argument(
          fmt::format("--loop {}, so their times cannot be compared. It may use an address, reach "
                      "past a field, or keep state outside e, x and n.",
                      fact));
    }
  }
  return changed;
}

bool PlainPoints::compiled(const std::string& candidate) const {
  return std::all_of(ordered_.begin(), ordered_.end(), [&](const auto& entry) {
    return std::all_of(entry.second.begin(), entry.second.end(), [&](const Ordered& ordered) {
      return ordered.candidate->name != candidate || library_.has(ordered.step.loop);
    });
  });
}

}  // namespace splitline::structs
