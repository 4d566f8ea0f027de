#pragma once

#include <gelf.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace splitline::layouts {

struct Section {
  std::string_view name;
  Elf_Scn* handle = nullptr;
  GElf_Shdr header{};
};

// An ELF file, or one member of an archive, open for reading. Nothing is loaded or run.
class ElfFile {
 public:
  // Calls `visit` with the file, or with each ELF member if it is an archive. Returns the
  // number of members that are LLVM bitcode instead.
  static size_t for_each(const std::filesystem::path& path,
                         const std::function<void(const ElfFile&)>& visit);

  Elf* handle() const { return elf_; }
  const GElf_Ehdr& header() const { return header_; }
  bool big_endian() const { return header_.e_ident[EI_DATA] == ELFDATA2MSB; }
  const std::vector<Section>& sections() const { return sections_; }  // by index
  const Section* find(std::string_view name) const;

  // Copies the section's bytes as they are stored.
  void read(const Section& section, char* out) const;
  std::string read(const Section& section) const;

  // In hexadecimal; empty if there is none.
  std::string build_id() const;

 private:
  ElfFile(int descriptor, Elf* elf, uint64_t size);

  int descriptor_;
  Elf* elf_;
  GElf_Ehdr header_{};
  std::vector<Section> sections_;
};

std::string hexadecimal(std::string_view bytes);

// An unsigned number of up to eight bytes.
uint64_t load_number(std::string_view bytes, bool big_endian);

}  // namespace splitline::layouts
