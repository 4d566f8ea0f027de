#include "bench/sources/patch/patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/sources/exemptions.h"
#include "bench/sources/patch/diff.h"
#include "bench/sources/patch/moves.h"
#include "bench/sources/patch/notices.h"
#include "bench/sources/patch/parts.h"
#include "bench/sources/patch/plan.h"
#include "bench/sources/patch/verify.h"
#include "bench/sources/paths.h"
#include "bench/sources/type_names.h"
#include "bench/support/text.h"

namespace splitline::patch {
namespace {

using layouts::Record;

using Structs = std::multimap<std::string, Declared>;  // by file

// Several structs may start on one line.
Declared* declaration_of(const Record& record, Structs& structs, SourceFiles& files) {
  const auto fit = [&](const Declared& declared) {
    size_t same = 0;
    for (size_t i = 0; i < std::min(record.members.size(), declared.seen.fields.size()); ++i)
      same += declared.seen.fields[i].starts_with(record.members[i].place.name + " ") ? 1 : 0;
    const std::string& text = files.text(record.file);
    const std::string_view head =
        Span{declared.text.begin, text.find('{', declared.text.begin)}.of(text);
    const bool named = head.contains(fmt::format(" {} ", sources::simple_name(record.name)));
    return std::tuple(same, declared.seen.size == record.size, named, declared.place.line);
  };
  Declared* best = nullptr;
  for (auto [entry, end] = structs.equal_range(record.file); entry != end; ++entry) {
    Declared& declared = entry->second;
    if (declared.place.line > record.line ||
        files.line_of(record.file, declared.text.end) < record.line)
      continue;
    if (best == nullptr || fit(declared) > fit(*best)) best = &declared;
  }
  return best;
}

// A layout that is deliberate counts on those of the structs inside it.
void hold_inside_deliberate(const std::vector<Record>& records, Structs& structs,
                            SourceFiles& files) {
  sources::IgnoreComments comments;
  const auto is_spacer = [](const layouts::Field& field) {
    return field.pin == layouts::Pin::spacer;
  };
  for (const Record& record : records) {
    const Declared* outer = declaration_of(record, structs, files);
    if (outer == nullptr || outer->contents.empty()) continue;
    const char* why = std::ranges::any_of(record.spec.fields, is_spacer) ? "has padding fields"
                      : record.packed || record.spec.pack != 0           ? "is packed"
                      : comments.exempt(record) ? "is marked splitline:ignore"
                                                : nullptr;
    if (why == nullptr) continue;
    for (const Place& place : outer->contents) {
      for (auto [entry, end] = structs.equal_range(place.file); entry != end; ++entry) {
        if (entry->second.place != place) continue;
        entry->second.uses.push_back(
            {outer->place, fmt::format("{} contains it, and {}", record.name, why)});
      }
    }
  }
}

// A use cannot be mended in a file that is to be left alone.
void hold_for_excluded(Declared& declared, const sources::Exclusions& excluded,
                       SourceFiles& files) {
  const auto look = [&](const std::string& file, size_t offset) {
    if (file == declared.place.file || !excluded.match_path(file)) return false;
    declared.uses.push_back(
        {{file, files.line_of(file, offset)}, "this file would have to change, but is excluded"});
    return true;
  };
  for (const Edit& edit : declared.edits) {
    if (look(edit.file, edit.span.begin)) return;
  }
  for (const FieldList& list : declared.lists) {
    if (look(list.file, list.elements.front().item.code.begin)) return;
  }
}

void patch_part(Part& part, const Request& request, SourceFiles& files, Proposal& proposal,
                std::map<std::string, std::string>& patched) {
  if (part.wanted.empty()) return;
  Structs structs;
  for (Declared& declared : part.front_end->read())
    structs.emplace(std::string(declared.place.file), std::move(declared));
  hold_inside_deliberate(part.records, structs, files);
  const sources::Exclusions excluded(request.excluded);
  std::vector<Change> changes;
  std::set<const Declared*> planned;
  for (const Record& record : part.wanted) {
    Declared* declared = declaration_of(record, structs, files);
    if (declared != nullptr && !declared->seen.fields.empty()) {
      if (!planned.insert(declared).second) continue;
      for (Use& use : notices_about(*declared, files)) declared->uses.push_back(std::move(use));
      hold_for_excluded(*declared, excluded, files);
      if (request.type.empty() && !sources::is_below(record.file, part.folder) &&
          !sources::is_below(record.file, std::filesystem::current_path())) {
        declared->uses.push_back({declared->place, "it is outside the folders given"});
      }
    }
    Verdict verdict = plan(record, declared, request.order);
    if (declared == nullptr || verdict.order.empty()) {
      proposal.verdicts.push_back(std::move(verdict));
    } else {
      std::vector<Edit> edits = edits_for(*declared, verdict.order, files);
      changes.push_back({declared, std::move(verdict), std::move(edits)});
    }
  }
  for (auto& [file, text] : verified_files(changes, *part.front_end, files)) {
    if (patched.try_emplace(file, text).first->second != text) {
      throw std::invalid_argument(
          text::printable(file + " belongs to two of the projects given. Patch one at a time."));
    }
  }
  for (Change& change : changes) proposal.verdicts.push_back(std::move(change.verdict));
}

}  // namespace

Proposal propose(const Request& request) {
  SourceFiles files;
  Proposal proposal;
  std::map<std::string, std::string> patched;
  for (Part& part : read_parts(request, files, proposal.warnings))
    patch_part(part, request, files, proposal, patched);
  std::sort(proposal.verdicts.begin(), proposal.verdicts.end(),
            [](const Verdict& a, const Verdict& b) {
              return std::tie(a.file, a.line, a.name) < std::tie(b.file, b.line, b.name);
            });
  std::filesystem::path folder = std::filesystem::current_path();
  std::vector<std::string> names;
  names.reserve(patched.size());
  for (const auto& [file, text] : patched) names.push_back(file);
  if (!names.empty() && !sources::is_below(sources::common_folder(names) / "", folder))
    proposal.folder = folder = sources::common_folder(names);
  proposal.diff = unified_diff(patched, folder);
  return proposal;
}

}  // namespace splitline::patch
