#include "layouts/dwarf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

namespace splitline::layouts {
namespace {

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

[[noreturn]] void throw_truncated() {
  throw std::invalid_argument("it is truncated or damaged. Rebuild it, or copy it again.");
}

constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";

std::string magic_at(int descriptor, off_t offset) {
  std::string start(8, '\0');
  start.resize(std::max<ssize_t>(0, pread(descriptor, start.data(), start.size(), offset)));
  return start;
}

[[noreturn]] void throw_not_elf(int descriptor) {
  const std::string start = magic_at(descriptor, 0);
  if (start.starts_with("\177ELF")) throw_truncated();
  if (start.empty()) throw std::invalid_argument("it is empty. Rebuild it, or copy it again.");
  if (start == "!<thin>\n") {
    throw std::invalid_argument("it is a thin archive. Name the object files that it lists.");
  }
  if (start.starts_with(kBitcodeMagic)) {
    throw std::invalid_argument(
        "it is LLVM bitcode. Give the linked program, or compile with -fno-lto.");
  }
  throw std::invalid_argument(
      "it is not an ELF file or an archive, and its name is not that of a C, C++, Go or Rust "
      "source. Give a Linux binary built with -g, or a source file.");
}

}  // namespace

size_t ElfFile::for_each(const std::filesystem::path& path,
                         const std::function<void(const ElfFile&)>& visit) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);  // also refuses pipes and devices
  if (error) {
    throw std::invalid_argument(std::filesystem::exists(path) ? "it is not a regular file."
                                                              : error.message() + ".");
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw std::invalid_argument(std::string(std::strerror(errno)) + ".");
  const int descriptor = fileno(file.get());
  elf_version(EV_CURRENT);
  const ElfHandle whole(elf_begin(descriptor, ELF_C_READ, nullptr), elf_end);
  if (elf_kind(whole.get()) == ELF_K_ELF) {
    visit(ElfFile(descriptor, whole.get(), size));
    return 0;
  }
  if (elf_kind(whole.get()) != ELF_K_AR) throw_not_elf(descriptor);

  uint64_t end = 8;
  size_t bitcode = 0;
  for (Elf_Cmd next = ELF_C_READ; next != ELF_C_NULL;) {
    const ElfHandle member(elf_begin(descriptor, next, whole.get()), elf_end);
    const Elf_Arhdr* entry = member ? elf_getarhdr(member.get()) : nullptr;
    if (entry == nullptr) break;
    end = elf_getbase(member.get()) + entry->ar_size;
    if (entry->ar_size < 0 || end > size) throw_truncated();
    if (elf_kind(member.get()) == ELF_K_ELF) {
      visit(ElfFile(descriptor, member.get(), entry->ar_size));
    } else if (entry->ar_name[0] != '/' &&
               magic_at(descriptor, elf_getbase(member.get())).starts_with(kBitcodeMagic)) {
      ++bitcode;
    }
    next = elf_next(member.get());
  }
  if (end + 1 < size) throw_truncated();
  return bitcode;
}

ElfFile::ElfFile(int descriptor, Elf* elf, uint64_t size) : descriptor_(descriptor), elf_(elf) {
  size_t count = 0;
  size_t names = 0;
  if (gelf_getehdr(elf, &header_) == nullptr || elf_getshdrnum(elf, &count) != 0 ||
      elf_getshdrstrndx(elf, &names) != 0 || (count == 0 && header_.e_shoff != 0)) {
    throw_truncated();
  }
  for (size_t index = 0; index < count; ++index) {
    Section section{.handle = elf_getscn(elf, index)};
    const GElf_Shdr* header = gelf_getshdr(section.handle, &section.header);
    if (header == nullptr) throw_truncated();
    if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL) {
      if (header->sh_offset > size || header->sh_size > size - header->sh_offset) throw_truncated();
      const char* name = elf_strptr(elf, names, header->sh_name);
      section.name = name != nullptr ? name : "";
    }
    sections_.push_back(section);
  }
}

const Section* ElfFile::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

void ElfFile::read(const Section& section, char* out) const {
  const uint64_t start = elf_getbase(elf_) + section.header.sh_offset;
  for (uint64_t done = 0; done < section.header.sh_size;) {
    const ssize_t count = pread(descriptor_, out + done, section.header.sh_size - done,
                                static_cast<off_t>(start + done));
    if (count <= 0) throw_truncated();
    done += count;
  }
}

std::string ElfFile::read(const Section& section) const {
  std::string bytes(section.header.sh_size, '\0');
  read(section, bytes.data());
  return bytes;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return size > 0 ? hexadecimal({static_cast<const char*>(bytes), static_cast<size_t>(size)}) : "";
}

std::string hexadecimal(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

uint64_t load_number(std::string_view bytes, bool big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

}  // namespace splitline::layouts
