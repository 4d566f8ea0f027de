#pragma once

#include <cstdint>
#include <vector>

namespace splitline::model {

struct Access {
  uint64_t offset = 0;  // from the start of an element
  uint64_t width = 0;
  bool store = false;
};

// One array. An operation makes all of `accesses` on one of its elements.
struct Stream {
  uint64_t base = 0;  // from a page boundary; streams of one footprint share this origin
  uint64_t stride = 0;
  std::vector<Access> accesses;
};

enum class Order {
  Sequential,  // element after element, again and again
  Random,      // independent uniform draws
  Cycle,       // one fixed random permutation, again and again
};

// The addresses of a point. An operation visits the same element of every stream.
struct Footprint {
  std::vector<Stream> streams;  // empty for a point that has no model
  uint64_t count = 1;           // elements
  Order order = Order::Sequential;
  // False where a compiler chooses the instructions, so that real accesses may be wider or fewer.
  bool exact_accesses = true;
};

struct CacheShape {
  uint64_t bytes = 0;
  unsigned ways = 0;  // 0 where unknown
};

struct Geometry {
  uint64_t line_bytes = 64;
  uint64_t page_bytes = 4096;
  std::vector<CacheShape> caches;  // innermost first
};

// Per operation in the steady state, except `working_set_bytes`.
struct Expectation {
  double split_loads = 0;
  double split_stores = 0;
  double page_splits = 0;
  // In order: the distinct lines of a pass over its operations. Otherwise: lines of one element,
  // added up over the arrays.
  double lines_touched = 0;
  std::vector<double> misses;      // line fills, one for each of `Geometry::caches`
  uint64_t working_set_bytes = 0;  // the distinct lines of a whole pass
};

// Takes time in proportion to the accesses and the line size, whatever the count.
Expectation expect(const Footprint& footprint, const Geometry& geometry);

}  // namespace splitline::model
