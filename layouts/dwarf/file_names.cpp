// DWARF 5, section 6.2.4: the line number program header.
#include "layouts/dwarf/file_names.h"

#include <dwarf.h>

#include "layouts/dwarf/elf_file.h"

namespace splitline::layouts {
namespace {

std::string_view string_at(std::string_view section, uint64_t offset) {
  section.remove_prefix(std::min<uint64_t>(offset, section.size()));
  return section.substr(0, section.find('\0'));
}

// Past the end, everything reads as zero or empty.
class LineHeader {
 public:
  LineHeader(const LineSections& sections, uint64_t offset)
      : sections_(sections), rest_(sections.line) {
    take(offset);
  }

  std::vector<FileName> files() {
    if (fixed(4) == 0xffffffff) {
      offset_size_ = 8;
      take(8);
    }
    const uint64_t version = fixed(2);
    if (version >= 5) take(2);
    const uint64_t length = fixed(offset_size_);
    rest_ = rest_.substr(0, length);
    take(version >= 4 ? 5 : 4);
    take(fixed(1) - 1);  // the lengths of the standard opcodes
    if (version < 5) return old_files();
    const std::vector<FileName> directories = entries({});
    return entries(directories);
  }

 private:
  std::vector<FileName> old_files() {
    std::vector<std::string_view> directories(1);
    for (auto name = string(); !name.empty(); name = string()) directories.push_back(name);
    std::vector<FileName> files(1);
    for (auto name = string(); !name.empty(); name = string()) {
      const uint64_t directory = leb128();
      files.push_back({directory < directories.size() ? directories[directory] : "", name});
      leb128();  // time
      leb128();  // size
    }
    return files;
  }

  std::vector<FileName> entries(const std::vector<FileName>& directories) {
    std::vector<std::pair<uint64_t, uint64_t>> columns(fixed(1));
    for (auto& [content, form] : columns) {
      content = leb128();
      form = leb128();
    }
    std::vector<FileName> found;
    for (uint64_t count = leb128(); count > 0 && !rest_.empty() && !columns.empty(); --count) {
      FileName& entry = found.emplace_back();
      for (const auto& [content, form] : columns) {
        const auto [number, text] = value(form);
        if (content == DW_LNCT_path) entry.name = text;
        // Directory 0 is the unit's own, which the caller adds.
        if (content == DW_LNCT_directory_index && number > 0 && number < directories.size()) {
          entry.directory = directories[number].name;
        }
      }
    }
    return found;
  }

  std::pair<uint64_t, std::string_view> value(uint64_t form) {
    switch (form) {
      case DW_FORM_string:
        return {0, string()};
      case DW_FORM_line_strp:
        return {0, string_at(sections_.line_strings, fixed(offset_size_))};
      case DW_FORM_strp:
        return {0, string_at(sections_.strings, fixed(offset_size_))};
      case DW_FORM_udata:
        return {leb128(), {}};
      case DW_FORM_data1:
        return {fixed(1), {}};
      case DW_FORM_data2:
        return {fixed(2), {}};
      case DW_FORM_data16:
        return {0, take(16)};
      default:
        rest_ = {};
        return {};
    }
  }

  std::string_view take(uint64_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t fixed(uint64_t size) { return load_number(take(size), sections_.big_endian); }

  uint64_t leb128() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  std::string_view string() {
    const std::string_view text = string_at(rest_, 0);
    take(text.size() + 1);
    return text;
  }

  const LineSections& sections_;
  std::string_view rest_;
  uint64_t offset_size_ = 4;
};

}  // namespace

std::vector<FileName> read_file_names(const LineSections& sections, uint64_t offset) {
  return LineHeader(sections, offset).files();
}

}  // namespace splitline::layouts
