#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "layouts/dwarf/limits.h"
#include "layouts/dwarf/questions.h"
#include "layouts/dwarf/record.h"

namespace splitline::layouts {

// The records in an ELF file or archive. Opening it reads their names; each layout is worked out
// when asked for. Throws std::invalid_argument with a sentence about "it", the file, whose text
// may come from the file.
class Reader {
 public:
  // With `with_aliases`, the further typedef names of records count as entries too. `questions`,
  // if given, must outlive the reader.
  Reader(const std::filesystem::path& file, bool with_aliases, Questions* questions = nullptr);
  ~Reader();

  size_t size() const;
  const std::string& name(size_t entry) const;
  std::string source_file(size_t entry) const;

  // Nothing for an alias of a record that is only declared. Throws TooLarge past a limit.
  std::optional<Record> record(size_t entry, Detail detail);

  // Call after answering questions.
  void forget_layouts();

  // Parts of the debug information that were not found.
  const std::vector<std::string>& warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Equal for records of the same name and layout.
uint64_t identity_of(const Record& record);

}  // namespace splitline::layouts
