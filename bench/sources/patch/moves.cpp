// As few fields as possible move, each with its comments. The others stay where they are, among the
// methods, types and blank lines around them.
#include "bench/sources/patch/moves.h"

#include <algorithm>
#include <numeric>

#include "bench/sources/patch/comments.h"

namespace splitline::patch {
namespace {

// Fields of one statement that follow each other in the new order.
struct Group {
  const Statement* statement = nullptr;
  std::vector<size_t> declarators;
};

// Marks the most groups that are in their declared order already.
std::vector<bool> longest_sorted_run(const std::vector<Group>& groups) {
  std::vector<size_t> length(groups.size(), 1);  // of the longest run that ends there
  for (size_t i = 0; i < groups.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (groups[j].statement <= groups[i].statement)
        length[i] = std::max(length[i], length[j] + 1);
    }
  }
  std::vector<bool> marked(groups.size());
  size_t wanted = std::ranges::max(length);
  const Statement* next = nullptr;
  for (size_t i = groups.size(); i-- > 0;) {
    if (length[i] != wanted || (next != nullptr && groups[i].statement > next)) continue;
    marked[i] = true;
    next = groups[i].statement;
    --wanted;
  }
  return marked;
}

class FieldMover {
 public:
  FieldMover(const Declared& declared, std::string_view text) : declared_(declared), text_(text) {}

  Edit run(const std::vector<size_t>& order) {
    const std::vector<Statement>& statements = declared_.statements;
    std::vector<std::pair<size_t, size_t>> homes;  // each field's statement and declarator
    for (size_t i = 0; i < statements.size(); ++i) {
      for (size_t j = 0; j < statements[i].declarators.size(); ++j) homes.emplace_back(i, j);
    }
    std::vector<Group> groups;
    for (const size_t field : order) {
      const auto [statement, declarator] = homes.at(field);
      if (groups.empty() || groups.back().statement != &statements[statement])
        groups.push_back({&statements[statement]});
      groups.back().declarators.push_back(declarator);
    }
    const std::vector<bool> stays = longest_sorted_run(groups);
    const Statement* host = groups[std::ranges::find(stays, true) - stays.begin()].statement;
    std::vector<std::vector<Group>> arriving(statements.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      if (stays[i]) host = groups[i].statement;
      arriving[host - statements.data()].push_back(groups[i]);
    }
    for (size_t i = 0; i < statements.size(); ++i) {
      if (i == 0 || statements[i - 1].item.after != statements[i].item.code.begin)
        access_ = statements[i].access;
      fill(statements[i], arriving[i]);
    }
    // As one edit, so that the text of a field is not taken for the place that it leaves.
    Edit all{declared_.place.file, {edits_.front().span.begin, edits_.front().span.begin}};
    for (const Edit& edit : edits_) {
      all.pieces.emplace_back(Span{all.span.end, edit.span.begin});
      all.pieces.insert(all.pieces.end(), edit.pieces.begin(), edit.pieces.end());
      all.span.end = edit.span.end;
    }
    return all;
  }

 private:
  // Returns whether the text ends in a `//` comment.
  bool spell(const Group& group, std::vector<Piece>& pieces) const {
    const Statement& statement = *group.statement;
    const Span code = statement.item.code;
    const std::vector<size_t>& chosen = group.declarators;
    const bool has_first = std::ranges::contains(chosen, 0);
    const Span whole = has_first ? with_comments(text_, statement.item) : code;
    if (chosen.size() == statement.declarators.size() &&
        std::is_sorted(chosen.begin(), chosen.end())) {
      pieces.emplace_back(Span{whole.begin, code.end});
    } else {
      const Span common{whole.begin, statement.declarators.front().begin};
      pieces.emplace_back(common);
      if (common.end != code.begin && std::isspace(text_[common.end - 1] & 0xff) == 0)
        pieces.emplace_back(" ");
      for (const size_t declarator : chosen) {
        if (declarator != chosen.front()) pieces.emplace_back(", ");
        pieces.emplace_back(statement.declarators[declarator]);
      }
      pieces.emplace_back(Span{statement.declarators.back().end, code.end});
    }
    pieces.emplace_back(statement.terminator);
    pieces.emplace_back(Span{code.end, whole.end});
    return ends_in_line_comment(text_, {code.end, whole.end});
  }

  std::string label_indentation() const {
    for (const Statement& statement : declared_.statements) {
      if (!statement.label.empty()) return std::string(indentation(text_, statement.label.begin));
    }
    return std::string(indentation(text_, declared_.text.begin));
  }

  void fill(const Statement& home, const std::vector<Group>& groups) {
    Edit edit{declared_.place.file, with_comments(text_, home.item)};
    const std::string newline = line_ending(text_, edit.span.end);
    const std::string indent(indentation(text_, edit.span.begin));
    const bool own_line = starts_line(text_, edit.span.begin);
    // Go's semicolon is no part of a statement, and may not stay behind on its own.
    if (groups.empty() && declared_.separator.starts_with(';')) {
      const size_t next = text_.find_first_not_of(" \t", edit.span.end);
      if (text_[next] == ';') edit.span.end = text_.find_first_not_of(" \t", next + 1);
    }
    const bool last_on_line = ends_line(text_, edit.span.end);
    if (own_line) edit.span.begin -= indent.size();

    bool in_comment = false;
    const auto start_next = [&](const std::string& its_indent) {
      if (edit.pieces.empty()) {
        edit.pieces.emplace_back(own_line ? its_indent : "");
      } else {
        edit.pieces.emplace_back(own_line || in_comment ? newline + its_indent
                                                        : declared_.separator);
      }
      in_comment = false;
    };
    const auto switch_to = [&](const std::string& access) {
      if (access == access_) return;
      start_next(label_indentation());
      edit.pieces.emplace_back(access + ":");
      access_ = access;
    };

    if (!home.label.empty()) {
      access_ = groups.empty() ? home.access : groups.front().statement->access;
      edits_.push_back({edit.file, home.label, {access_}});
    }
    for (const Group& group : groups) {
      switch_to(group.statement->access);
      start_next(indent);
      in_comment = spell(group, edit.pieces);
    }
    if (home.others_follow) switch_to(home.access);
    if (in_comment && !last_on_line) edit.pieces.emplace_back(newline + indent);
    if (edit.pieces.empty() && own_line && last_on_line) {
      edit.span.end = text_.find('\n', edit.span.end) + 1;
      // One blank line is enough where a field stood between two.
      if (ends_line(text_, line_start(text_, edit.span.begin - 1)) &&
          ends_line(text_, edit.span.end))
        edit.span.end = text_.find('\n', edit.span.end) + 1;
    }
    edits_.push_back(std::move(edit));
  }

  const Declared& declared_;
  std::string_view text_;
  std::string access_;  // in force at this point of the new text
  std::vector<Edit> edits_;
};

Edit sorted_list(const FieldList& list, const std::vector<size_t>& rank, std::string_view text) {
  const size_t count = list.elements.size();
  std::vector<Span> values;
  std::vector<Span> remarks;  // at the end of a value's line
  bool one_per_line = true;
  for (const auto& [item, comma, field] : list.elements) {
    const bool has_comma = comma != std::string::npos;
    const bool keeps_gap = has_comma && Span{item.code.end, comma}.of(text).ends_with("*/");
    values.push_back({start_with_comments(text, item), keeps_gap ? comma : item.code.end});
    const size_t end = has_comma ? comma + 1 : item.code.end;
    remarks.push_back({end, end_of_remarks(text, {end, item.after})});
    one_per_line &= ends_line(text, remarks.back().end);
  }
  std::vector<size_t> sorted(count);
  std::iota(sorted.begin(), sorted.end(), 0);
  const auto rank_of = [&](size_t element) { return rank.at(list.elements[element].field); };
  std::sort(sorted.begin(), sorted.end(),
            [&](size_t a, size_t b) { return rank_of(a) < rank_of(b); });

  Edit edit{list.file, {values.front().begin, (one_per_line ? remarks : values).back().end}};
  size_t position = 0;
  for (size_t i = 0; i < count; ++i) {
    while (list.fills_gaps && position++ < rank_of(sorted[i])) edit.pieces.emplace_back("{}, ");
    edit.pieces.emplace_back(values[sorted[i]]);
    size_t at = values[i].end;
    if (one_per_line) {
      edit.pieces.emplace_back(Span{at, remarks[i].begin});
      edit.pieces.emplace_back(remarks[sorted[i]]);
      at = remarks[i].end;
    }
    if (i + 1 < count) edit.pieces.emplace_back(Span{at, values[i + 1].begin});
  }
  return edit;
}

}  // namespace

std::vector<Edit> edits_for(const Declared& declared, const std::vector<size_t>& order,
                            SourceFiles& files) {
  std::vector<Edit> edits{FieldMover(declared, files.text(declared.place.file)).run(order)};
  edits.insert(edits.end(), declared.edits.begin(), declared.edits.end());
  std::vector<size_t> rank(order.size());
  for (size_t position = 0; position < order.size(); ++position) rank[order[position]] = position;
  for (const FieldList& list : declared.lists)
    edits.push_back(sorted_list(list, rank, files.text(list.file)));
  return edits;
}

}  // namespace splitline::patch
