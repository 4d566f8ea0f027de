#include "layouts/dwarf/reader.h"

#include "layouts/dwarf/fingerprint.h"
#include "layouts/dwarf/record_builder.h"

namespace splitline::layouts {

struct Reader::State {
  State(const std::filesystem::path& file, bool with_aliases, Questions* questions)
      : info(file), index(info, with_aliases), types(info, index, questions) {}

  const Definition& at(size_t entry) const {
    const size_t count = index.definitions().size();
    return entry < count ? index.definitions()[entry] : index.aliases().at(entry - count);
  }

  DebugInfo info;
  Index index;
  Types types;
};

Reader::Reader(const std::filesystem::path& file, bool with_aliases, Questions* questions)
    : state_(std::make_unique<State>(file, with_aliases, questions)) {}

Reader::~Reader() = default;

size_t Reader::size() const {
  return state_->index.definitions().size() + state_->index.aliases().size();
}

const std::string& Reader::name(size_t entry) const { return state_->at(entry).name; }

std::string Reader::source_file(size_t entry) const {
  return state_->info.source_of(state_->at(entry).die);
}

std::optional<Record> Reader::record(size_t entry, Detail detail) {
  Definition wanted = state_->at(entry);
  if (const Die record = peeled(wanted.die);
      record.id() != wanted.die.id() &&
      (record.has(DW_AT_name) || record.has(DW_AT_specification))) {
    wanted.die = state_->index.definition_of(record);
    if (!wanted.die) return std::nullopt;
    wanted.name = state_->index.scopes().qualified_name(wanted.die);
  }
  state_->types.forget_if_large();
  return RecordBuilder(state_->types, wanted.die, wanted.language).finish(wanted.name, detail);
}

void Reader::forget_layouts() { state_->types.forget(); }

const std::vector<std::string>& Reader::warnings() const { return state_->info.warnings(); }

uint64_t identity_of(const Record& record) {
  Fingerprint print;
  print.add(record.name);
  print.add(record.arch);
  print.add(record.size);
  print.add(record.align);
  for (const Placed& base : record.bases) print.add(base.offset);
  for (const Member& member : record.members) {
    print.add(member.place.name);
    print.add(8 * member.place.offset + member.place.bit_offset);
    print.add(member.place.bit_size != 0 ? member.place.bit_size : 8 * member.place.size);
  }
  return print.value();
}

}  // namespace splitline::layouts
