#include "bench/measure/sampler.h"

#include <algorithm>
#include <numeric>

#include "bench/measure/summary.h"

namespace splitline {
namespace {

constexpr int kBatchRounds = 3;
constexpr int64_t kLoadWindowNs = 200'000'000;
constexpr double kBusyShare = 0.25;

using Group = std::vector<size_t>;

// Points that are compared with each other, directly or through a common baseline.
std::vector<Group> groups_of(const std::vector<Subject>& subjects,
                             const std::vector<Pair>& comparisons) {
  std::vector<size_t> parent(subjects.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](size_t index) {
    while (parent[index] != index) index = parent[index] = parent[parent[index]];
    return index;
  };
  for (size_t i = 0; i < subjects.size(); ++i) {
    if (subjects[i].baseline) parent[root(i)] = root(*subjects[i].baseline);
  }
  for (const auto& [baseline, candidate] : comparisons) parent[root(candidate)] = root(baseline);
  std::vector<Group> groups(subjects.size());
  for (size_t i = 0; i < subjects.size(); ++i) groups[root(i)].push_back(i);
  std::erase_if(groups, [](const Group& group) { return group.empty(); });
  return groups;
}

class Sampler {
 public:
  Sampler(std::vector<Subject>& subjects, const std::vector<Pair>& comparisons,
          const Schedule& schedule, Clock& clock, Stopwatch& stopwatch,
          const Surroundings& surroundings)
      : subjects_(subjects),
        comparisons_(comparisons),
        schedule_(schedule),
        clock_(clock),
        stopwatch_(stopwatch),
        surroundings_(surroundings),
        groups_(groups_of(subjects, comparisons)),
        random_(schedule.seed) {}

  bool run() {
    surroundings_.foreign_load();
    const int64_t start = window_start_ = clock_.now_ns();
    switches_ = clock_.context_switches();
    const bool finished =
        first_rounds() && extra_rounds(static_cast<double>(clock_.now_ns() - start));
    close_window();
    return finished;
  }

 private:
  bool first_rounds() {
    const int turn = stopwatch_.rounds_per_turn();
    const int turns = std::max<int>(kFewestSamples, (schedule_.rounds + turn - 1) / turn);
    std::vector<bool> all(subjects_.size(), true);
    std::vector<bool> core_bound(subjects_.size());
    for (size_t i = 0; i < subjects_.size(); ++i) {
      core_bound[i] = subjects_[i].unit == Unit::Cycles;
      expected_work_ += work_of(subjects_[i]) * turns * (core_bound[i] ? turn : 1);
    }
    expected_work_ *= 1 + schedule_.extra_share / 2;
    while (round_ < turns * turn) {
      if (!go_round(round_ % turn == 0 ? all : core_bound)) return false;
    }
    return true;
  }

  bool extra_rounds(double first_rounds_ns) {
    // A short run can afford to wait out a burst of noise.
    const double allowed_ns = std::max(schedule_.extra_share * first_rounds_ns, 50e6);
    const int64_t start = clock_.now_ns();
    const int last_round = round_ + schedule_.most_rounds - schedule_.rounds;
    std::vector<bool> wanted(subjects_.size(), true);
    for (int batch = 0; round_ < last_round; ++batch) {
      if (static_cast<double>(clock_.now_ns() - start) > allowed_ns) break;
      if (batch % kBatchRounds == 0) wanted = still_open(wanted);
      if (std::find(wanted.begin(), wanted.end(), true) == wanted.end()) break;
      if (!go_round(wanted)) return false;
    }
    return true;
  }

  // Of the points that the last batch visited, those that need another.
  [[nodiscard]] std::vector<bool> still_open(const std::vector<bool>& visited) const {
    const auto has_time = [&](size_t index, double factor) {
      return subjects_[index].spent_ns < factor * schedule_.point_seconds * 1e9;
    };
    std::vector<bool> wanted(subjects_.size());
    for (size_t i = 0; i < subjects_.size(); ++i) {
      if (!visited[i] || !has_time(i, 1)) continue;
      wanted[i] = !subjects_[i].has_cost(subjects_) || !summarise_cost(subjects_, i).stable;
    }
    for (const auto& [baseline, candidate] : comparisons_) {
      if (!subjects_[baseline].has_cost(subjects_) || !subjects_[candidate].has_cost(subjects_) ||
          !has_time(candidate, 3)) {
        continue;
      }
      const Versus versus =
          compare(summarise_cost(subjects_, baseline), summarise_cost(subjects_, candidate));
      if (versus.verdict == Verdict::Inconclusive) wanted[baseline] = wanted[candidate] = true;
    }
    return wanted;
  }

  // Each group goes in a fresh order and next time in the reverse, so that a pair runs as ABBA.
  bool go_round(const std::vector<bool>& wanted) {
    std::shuffle(groups_.begin(), groups_.end(), random_);
    for (Group& group : groups_) {
      if (round_ % 2 == 0) {
        std::shuffle(group.begin(), group.end(), random_);
      } else {
        std::reverse(group.begin(), group.end());
      }
      for (const size_t index : group) {
        if (!wanted[index]) continue;
        visit(subjects_[index]);
        done_work_ += work_of(subjects_[index]);
        if (!surroundings_.proceed(std::min(done_work_ / expected_work_, 0.99))) return false;
      }
    }
    ++round_;
    return true;
  }

  // Another program's turn on this CPU empties the caches, so such a visit is made once more.
  void visit(Subject& subject) {
    const int64_t start = clock_.now_ns();
    std::optional<Sample> sample;
    bool switched = true;
    for (int tries = 0; tries < 2 && (switched || !sample); ++tries) {
      const auto workload = subject.point->open(surroundings_.place(*subject.point, random_));
      sample = stopwatch_.take(subject, *workload, round_);
      const uint64_t before = std::exchange(switches_, clock_.context_switches());
      switched = switches_ != before;
    }
    const int64_t end = clock_.now_ns();
    subject.spent_ns += static_cast<double>(end - start);
    if (sample) {
      window_.push_back({&subject, subject.samples.size(), switched});
      subject.samples.push_back(*sample);
    }
    if (end - window_start_ > kLoadWindowNs) close_window();
  }

  // The kernel's accounts are coarse, so samples are judged a window at a time.
  void close_window() {
    const ForeignLoad load = surroundings_.foreign_load();
    for (const auto& [subject, index, switched] : window_) {
      const bool shares_memory = subject->unit == Unit::Nanoseconds;
      subject->samples[index].disturbed = load.on_siblings > kBusyShare ||
                                          (shares_memory && load.on_neighbours > kBusyShare) ||
                                          (switched && load.on_our_cpu > kBusyShare / 2);
    }
    window_.clear();
    window_start_ = clock_.now_ns();
  }

  // A guess at a visit's nanoseconds, for the progress bar alone.
  [[nodiscard]] double work_of(const Subject& subject) const {
    const uint64_t warmed =
        warm_up_bytes(subject.expectation.working_set_bytes, surroundings_.last_cache_bytes);
    return 5 * stopwatch_.run_ns(subject) + static_cast<double>(warmed) / 12;
  }

  struct Taken {
    Subject* subject;
    size_t index;
    bool switched;
  };

  std::vector<Subject>& subjects_;
  const std::vector<Pair>& comparisons_;
  const Schedule& schedule_;
  Clock& clock_;
  Stopwatch& stopwatch_;
  const Surroundings& surroundings_;
  std::vector<Group> groups_;
  std::mt19937_64 random_;
  int round_ = 0;
  double expected_work_ = 0;
  double done_work_ = 0;
  uint64_t switches_ = 0;
  int64_t window_start_ = 0;
  std::vector<Taken> window_;
};

}  // namespace

bool sample_in_rounds(std::vector<Subject>& subjects, const std::vector<Pair>& comparisons,
                      const Schedule& schedule, Clock& clock, Stopwatch& stopwatch,
                      const Surroundings& surroundings) {
  return Sampler(subjects, comparisons, schedule, clock, stopwatch, surroundings).run();
}

}  // namespace splitline
