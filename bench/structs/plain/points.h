#pragma once

#include "bench/structs/pages.h"
#include "bench/structs/plain/user_loop.h"
#include "bench/structs/plain/workload.h"
#include "bench/structs/struct_points.h"

namespace splitline::structs {

// The pattern of several weighted groups over the same objects, and that of threads on one object.
inline constexpr const char* kProfilePattern = "profile";
inline constexpr const char* kWritersPattern = "writers";

// Plans the points of plain loops, or of the user's own, and compiles the loops that they need.
class PlainPoints {
 public:
  // All three must outlive it, and it must outlive its points. `body` may be null.
  PlainPoints(const UserStruct& user, const layouts::UsedStruct& used, const UserLoop* body);

  // The axes that end its points' names.
  [[nodiscard]] Axes further_axes() const;

  // Whether the struct's language can run a loop over that layout without breaking.
  [[nodiscard]] bool can_run(const layouts::Candidate& candidate) const;

  // The bytes that the user's loop needs for its own values.
  [[nodiscard]] uint64_t own_memory(const layouts::Candidate& candidate, uint64_t count) const;

  // Each fills in a point. `candidate` must outlive it.
  void fill(Point& point, const Machine& machine, const layouts::Candidate& candidate,
            patterns::Pattern pattern, uint64_t count);
  // Each of the usage's groups visits that many elements in one iteration; 0 leaves it out.
  void fill_mix(Point& point, const Machine& machine, const layouts::Candidate& candidate,
                const std::vector<uint64_t>& elements, uint64_t count);
  void fill_writers(Point& point, const Machine& machine, const layouts::Candidate& candidate);

  // Throws std::invalid_argument with the compiler's message.
  void compile(const Machine& machine);
  // Known once the loops are compiled.
  [[nodiscard]] const ProgramPages& pages() const { return pages_; }
  // Runs each loop on seeded values, and throws unless all candidates compute the same. Returns
  // false if the user's body changed nothing.
  bool check();
  // False for a candidate over which the user's body did not compile.
  [[nodiscard]] bool compiled(const std::string& candidate) const;

  [[nodiscard]] const PlainLibrary& library() const {
    return library_.empty() ? writers_ : library_;
  }

 private:
  struct Ordered {
    const layouts::Candidate* candidate;
    PlainStep step;
  };

  PlainStep step_for(const std::string& purpose, const layouts::Candidate& candidate,
                     patterns::Traversal traversal);
  void fill_from(Point& point, const Machine& machine, PlainPoint plain, uint64_t count);
  Population& population_of(const PlainPoint& plain);

  const layouts::UsedStruct& used_;
  const UserLoop* body_;
  PlainLibrary library_;
  PlainLibrary writers_;  // in C for every language: an atomic add is the same instruction in all
  ProgramPages pages_;
  std::map<std::string, std::vector<Ordered>> ordered_;  // by what they compute
  std::map<uint64_t, std::shared_ptr<VisitTables>> tables_;
  std::map<std::pair<const layouts::Candidate*, uint64_t>, Population> populations_;
};

}  // namespace splitline::structs
