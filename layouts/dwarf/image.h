#pragma once

#include <map>

#include "layouts/dwarf/elf_file.h"

namespace splitline::layouts {

// The sections that describe types, copied into a small ELF file in memory: unpacked, joined by
// name and relocated. Left to itself libdw would unpack every other debug section too, skip type
// units in section groups, and (before 0.189) refuse zstd.
class Image {
 public:
  static bool has_debug_info(const ElfFile& file);

  explicit Image(const ElfFile& file);

  char* data() const { return memory_.get(); }
  size_t size() const { return memory_.get_deleter().size; }

  // Empty if it is absent.
  std::string_view section(const std::string& name) const;

 private:
  struct Unmap {
    size_t size;
    void operator()(char* memory) const;
  };

  void write_headers(const ElfFile& file, const std::string& names);

  std::unique_ptr<char, Unmap> memory_;
  std::map<std::string, GElf_Shdr> sections_;
};

}  // namespace splitline::layouts
