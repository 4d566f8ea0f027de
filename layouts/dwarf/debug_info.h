#pragma once

#include <unordered_map>

#include "layouts/dwarf/die.h"
#include "layouts/dwarf/file_names.h"
#include "layouts/dwarf/image.h"

namespace splitline::layouts {

struct Target {
  uint16_t machine = 0;  // EM_*
  bool big_endian = false;
};

std::string arch_name(const Target& target);

// All debug information that belongs to one file: an archive's members, a separate debug file,
// split .dwo files and dwz's shared file.
class DebugInfo {
 public:
  explicit DebugInfo(const std::filesystem::path& path);
  ~DebugInfo();

  // The root of each unit, without those of dwz's shared file, which the others import.
  const std::vector<Die>& units() const { return units_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  Target target(const Die& die) const;

  // The path in DW_AT_decl_file; empty if unknown.
  std::string source_of(const Die& die);

 private:
  struct Part;

  Part& load(const ElfFile& file);
  void add(const ElfFile& file, const std::filesystem::path& path);
  void add_separate(const ElfFile& file, const std::filesystem::path& path);
  void add_split(const Die& skeleton, uint64_t id, const std::filesystem::path& path);
  void link_shared(const ElfFile& file, const Part& part, const std::filesystem::path& path);

  std::unordered_map<Dwarf*, std::unique_ptr<Part>> parts_;
  std::map<std::filesystem::path, Dwarf*> shared_;
  std::vector<Die> units_;
  std::vector<std::string> warnings_;
  const void* named_unit_ = nullptr;  // whose names are in `file_names_`
  std::vector<FileName> file_names_;
};

}  // namespace splitline::layouts
