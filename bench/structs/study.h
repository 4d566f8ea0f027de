#pragma once

#include <functional>
#include <future>
#include <set>

#include "bench/structs/advice/adviser.h"
#include "bench/structs/plain/points.h"
#include "bench/structs/tuned/generate.h"

namespace splitline::structs {

// What to find out about a struct, beside its usage.
struct StudyOptions {
  std::optional<UserLoop> body;
  layouts::Permissions permissions;
  // More candidates by name, each with the fields of its one or more structs.
  std::vector<std::pair<std::string, std::vector<layouts::FieldSet>>> own_candidates;
  // The built-in candidates to keep beside the declared one; without it, all.
  std::optional<std::set<std::string>> only;
  // Time the usage's groups together, in proportion to their weights and at its count, in place of
  // the patterns.
  bool weighted_mix = false;
  // Also run the experiment `field_order`, and make its model's best order a candidate.
  bool all_orders = false;
};

// The planner and the runner that a study uses.
struct Bench {
  Result& result;
  std::function<Plan(const std::vector<Experiment>&)> plan;
  std::function<void(Plan&)> reserve;         // its memory, ahead of `measure`
  std::function<void(Plan)> measure;          // adds to `result`
  std::function<Result(Plan)> measure_aside;  // on fresh rounds
};

// One group of a weighted mix, timed alone.
struct GroupTime {
  Estimate speed_up;
  double declared_cycles = 0;  // per element
};

// Throws std::invalid_argument for a struct past the limits.
void check_size(const layouts::StructSpec& spec);

// Finds the layout to choose for one struct:
//   1. It makes the candidates, and has the rules judge each.
//   2. It plans a point for each candidate, pattern, count and kind of loop.
//   3. It compiles the loops that the plan needs, and checks that all candidates compute the same.
//   4. It measures, chooses, and measures the choices again.
class Study {
 public:
  // Throws std::invalid_argument for a struct past the limits.
  Study(UserStruct user, layouts::Usage usage, StudyOptions options, const Machine& machine);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  // Planning with them runs no compiler.
  std::vector<Experiment> experiments();

  // Steps 2 to 4. It adds the points, findings and advice to the bench's result.
  Answer carry_out(const Bench& bench);

  // After a weighted mix: a candidate's gain in each group, on fresh rounds. It is empty if any
  // could not be timed.
  std::vector<GroupTime> time_groups(const Bench& bench, const layouts::Candidate& candidate);

  [[nodiscard]] const UserStruct& user() const { return user_; }
  [[nodiscard]] const layouts::UsedStruct& used() const { return used_; }
  [[nodiscard]] const std::vector<layouts::Candidate>& candidates() const { return candidates_; }
  [[nodiscard]] const UserLoop* body() const { return options_.body ? &*options_.body : nullptr; }
  [[nodiscard]] const ProgramPages& pages() const { return plain_.pages(); }
  // The kind of loop that the advice rests on: plain, user or tuned.
  [[nodiscard]] const std::string& loop() const { return loop_; }

 private:
  [[nodiscard]] std::future<void> compile_tuned();
  void compile_plain();
  void place_arrays(Plan& plan) const;
  Point group_alone(size_t group, const layouts::Candidate& candidate);
  void weigh_groups(const Bench& bench);
  void add_notes(Context& context, bool body_changes_something) const;

  UserStruct user_;
  layouts::UsedStruct used_;
  StudyOptions options_;
  Machine machine_;
  std::vector<layouts::Candidate> candidates_;
  PlainPoints plain_;
  std::string loop_;
  std::vector<uint64_t> mix_;  // elements of each group in one iteration
  patterns::LoopSource tuned_source_;
  bool needs_tuned_ = false;
  patterns::Loops tuned_{};
};

}  // namespace splitline::structs
