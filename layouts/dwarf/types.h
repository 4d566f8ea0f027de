#pragma once

#include "layouts/dwarf/index.h"
#include "layouts/dwarf/questions.h"
#include "layouts/dwarf/record.h"
#include "layouts/dwarf/shape.h"

namespace splitline::layouts {

// The size and alignment of any type, each worked out once.
class Types {
 public:
  Types(DebugInfo& info, Index& index, Questions* questions)
      : info_(info), index_(index), questions_(questions) {}

  const Shape& shape_of(const Die& type, Language language);

  // Nothing without a compiler at hand, or before it has answered.
  std::optional<uint64_t> ask(const Question& question);
  bool can_ask() const { return questions_ != nullptr; }

  // Call only between records: it invalidates the shapes given out.
  void forget_if_large();
  void forget() { shapes_.clear(); }

  DebugInfo& info() { return info_; }
  Index& index() { return index_; }
  int& depth() { return depth_; }

 private:
  Shape work_out(const Die& type, Language language);
  Shape scalar(const Die& type, Language language) const;
  Shape array(const Die& type, Language language);

  DebugInfo& info_;
  Index& index_;
  Questions* questions_;
  std::unordered_map<const void*, Shape> shapes_;
  int depth_ = 0;
};

// DW_AT_alignment, checked; 0 if there is none.
uint64_t declared_alignment(const Die& die);

// A size or offset in bytes, checked against the limit.
uint64_t checked_bytes(uint64_t bytes);

}  // namespace splitline::layouts
