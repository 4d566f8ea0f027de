#include "bench/structs/plain/workload.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/structs/tuned/workload.h"

namespace splitline::structs {
namespace {

constexpr uint64_t kSmallestLine = 64;

bool writes(const patterns::Traversal& traversal) {
  return std::any_of(traversal.paths.begin(), traversal.paths.end(),
                     [](const layouts::FieldPath& path) { return path.written; });
}

class PlainWorkload final : public Workload {
 public:
  PlainWorkload(const PlainPoint& point, std::byte* memory, uint64_t first, uint64_t draw,
                bool uniform)
      : point_(point),
        memory_(memory),
        uniform_(uniform),
        first_(first),
        arrays_(point.candidate->parts.size()),
        done_(point.steps.size()) {
    const std::vector<patterns::TouchedArray>& touched = point.traversal.arrays;
    for (size_t i = 0; i < touched.size(); ++i)
      arrays_[touched[i].part] = memory + point.placement.starts[i];
    if (point.candidate->heap_bytes != 0 && point.tables) {
      pointers_ = point.tables->pointers(arrays_[0], point.candidate->heap_bytes);
      arrays_[0] = reinterpret_cast<std::byte*>(pointers_);
    }
    for (const PlainStep& step : point.steps) {
      jobs_.push_back(
          {.arrays = arrays_.data(),
           .order = is_random(step.traversal.pattern) ? point.tables->order().data() : nullptr,
           // Without tables the loop stays on one element, and needs no end of a pass.
           .count = point.tables ? point.placement.count : UINT64_MAX,
           .cursor = start_of(jobs_.size()),
           .copy_distance = point.placement.copy_distance,
           .draw = draw});
    }
  }
  PlainWorkload(const PlainWorkload&) = delete;
  PlainWorkload& operator=(const PlainWorkload&) = delete;

  ~PlainWorkload() override {
    const uint64_t count = point_.placement.count;
    const auto refill = [&](uint64_t from, uint64_t elements) {
      patterns::refill(point_.traversal, point_.placement, memory_, from, elements);
    };
    for (size_t i = 0; uniform_ && i < jobs_.size(); ++i) {
      if (!writes(point_.steps[i].traversal)) continue;
      const uint64_t first = start_of(i);
      const uint64_t changed = std::min(done_[i], count);
      if (jobs_[i].order != nullptr && changed < count) {
        for (uint64_t k = 0; k < changed; ++k) refill(jobs_[i].order[(first + k) % count], 1);
        continue;
      }
      const uint64_t before_wrap = std::min(changed, count - first);
      refill(first, before_wrap);
      refill(0, changed - before_wrap);
    }
  }

  // The loop itself may be far slower than memory, so a bare walk over its lines fills the caches.
  // It ends where the loop starts.
  void warm() override {
    const uint64_t count = point_.placement.count;
    uint64_t left = point_.warm_up_elements;
    for (uint64_t from = (first_ + count - left % count) % count; left > 0; from = 0) {
      const uint64_t to = std::min(count, from + left);
      for (uint64_t block = from; block < to; block += kWalkElements)
        walk(block, std::min(to, block + kWalkElements));
      left -= to - from;
    }
    // Only the loop's own order leaves the TLBs, the page tables and the table of indices as it
    // finds them.
    if (point_.warm_up_visits == 0) return;
    const std::vector<uint32_t>& order = point_.tables->order();
    for (uint64_t at = (first_ + count - point_.warm_up_visits) % count, visit = 0;
         visit < point_.warm_up_visits; ++visit, at = at + 1 == count ? 0 : at + 1)
      walk(order[at], order[at] + 1);
  }

  void run(uint64_t iterations) override {
    for (size_t i = 0; i < jobs_.size(); ++i) {
      const uint64_t elements = iterations * point_.steps[i].elements;
      done_[i] += elements;
      point_.library->run(point_.steps[i].loop, jobs_[i], elements);
    }
  }

  [[nodiscard]] const PlainJob& job() const { return jobs_.front(); }

 private:
  static constexpr uint64_t kWalkElements = 256;

  // Steps that started together would fetch each other's lines.
  [[nodiscard]] uint64_t start_of(size_t step) const {
    const uint64_t count = point_.placement.count;
    return (first_ + step * count / point_.steps.size()) % count;
  }

  static void touch(std::byte* from, uint64_t elements, uint64_t stride, uint64_t bytes,
                    bool store) {
    // Where no line lies between two elements' bytes, the whole stretch is touched.
    if (stride <= kSmallestLine + bytes && elements > 1)
      return touch(from, 1, 0, (elements - 1) * stride + bytes, store);
    const auto one = [store](volatile std::byte* at) {
      const std::byte value = *at;
      if (store) *at = value;
    };
    for (; elements > 0; --elements, from += stride) {
      for (uint64_t at = 0; at < bytes; at += kSmallestLine) one(from + at);
      one(from + bytes - 1);
    }
  }

  void walk(uint64_t from, uint64_t to) const {
    const patterns::Placement& placement = point_.placement;
    for (size_t i = 0; i < placement.starts.size(); ++i) {
      const patterns::TouchedArray& array = point_.traversal.arrays[i];
      std::byte* first = memory_ + placement.starts[i] + from * array.stride;
      for (const patterns::NumberRun& run : array.runs) {
        const uint64_t bytes = run.numbers.size * run.numbers.count;
        touch(first + run.numbers.offset, to - from, array.stride, bytes, stores_);
        if (placement.copy_distance != 0)
          touch(first + placement.copy_distance, to - from, array.stride, bytes, true);
        if (array.stride <= kSmallestLine) break;
      }
    }
    if (pointers_ != nullptr)
      touch(reinterpret_cast<std::byte*>(pointers_ + from), 1, 0, (to - from) * sizeof(*pointers_),
            false);
  }

  const PlainPoint& point_;
  std::byte* memory_;
  bool uniform_;
  bool stores_ = writes(point_.traversal);
  uint64_t first_;
  std::vector<std::byte*> arrays_;
  std::byte** pointers_ = nullptr;
  std::vector<PlainJob> jobs_;
  std::vector<uint64_t> done_;  // elements, for each step
};

bool nearly_equal(double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b)) return !std::isfinite(a) && !std::isfinite(b);
  return std::abs(a - b) <= 1e-4 * std::max({std::abs(a), std::abs(b), 1.0});
}

}  // namespace

const std::vector<uint32_t>& VisitTables::order() {
  if (!order_.empty()) return order_;
  order_.resize(count_);
  for (uint64_t i = 0; i < count_; ++i) {
    const uint64_t other = (patterns::scrambled(i) >> 32) * (i + 1) >> 32;
    order_[i] = order_[other];
    order_[other] = static_cast<uint32_t>(i);
  }
  return order_;
}

std::byte** VisitTables::pointers(std::byte* first, uint64_t stride) {
  pointers_.resize(count_);
  for (uint64_t i = 0; i < count_; ++i) pointers_[i] = first + i * stride;
  return pointers_.data();
}

std::unique_ptr<Workload> open_plain(const PlainPoint& point, std::byte* memory, uint64_t seed,
                                     bool uniform) {
  // Each round starts elsewhere, so that the interval covers the whole array's physical pages.
  const uint64_t first = patterns::scrambled(seed) % point.placement.count /
                         patterns::kElementsPerIteration * patterns::kElementsPerIteration;
  return std::make_unique<PlainWorkload>(point, memory, first, patterns::scrambled(~seed), uniform);
}

bool Outputs::agrees_with(const Outputs& other) const {
  const auto same = [](const auto& a, const auto& b) {
    return a.first == b.first && nearly_equal(a.second, b.second);
  };
  const std::map<uint64_t, double>& reals = contents.reals;
  return nearly_equal(x, other.x) && n == other.n && contents.integers == other.contents.integers &&
         std::equal(reals.begin(), reals.end(), other.contents.reals.begin(),
                    other.contents.reals.end(), same);
}

Outputs try_out(const PlainLibrary& library, const layouts::Candidate& candidate,
                const PlainStep& step, const std::vector<layouts::FieldPath>& valued) {
  constexpr uint64_t kElements = 131;  // whole vectors and a tail
  const PlainPoint point{&library,
                         &candidate,
                         {{step.loop, step.traversal, kElements}},
                         step.traversal,
                         place(step.traversal, kElements, candidate.shift, kSmallestLine),
                         std::make_shared<VisitTables>(kElements)};
  const Population population(candidate, valued, point.traversal, point.placement, 1);
  const Outputs before{.contents = population.contents(point.placement.copy_distance)};
  clear_pointer_targets();
  PlainWorkload workload(point, population.memory(), 0, 0, false);
  workload.run(1);
  Outputs after{workload.job().x, workload.job().n,
                population.contents(point.placement.copy_distance)};
  after.changed = !after.agrees_with(before);
  return after;
}

}  // namespace splitline::structs
