#include "bench/claims/facts/go_layout.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace splitline::claims {
namespace {

// Every type is a run of equal numbers, and is aligned as one of them.
struct NumberRun {
  uint64_t bytes = 1;
  uint64_t count = 1;
};

NumberRun run_of(const std::string& type, uint64_t word) {
  if (type.starts_with('[')) {
    const NumberRun element = run_of(type.substr(type.find(']') + 1), word);
    return {element.bytes, element.count * std::stoull(type.substr(1))};
  }
  const std::map<std::string, NumberRun> types{
      {"bool", {1}},         {"byte", {1}},         {"int8", {1}},       {"int16", {2}},
      {"int32", {4}},        {"int64", {8}},        {"float32", {4}},    {"float64", {8}},
      {"complex64", {4, 2}}, {"string", {word, 2}}, {"uintptr", {word}}, {"struct{}", {1, 0}}};
  const auto found = types.find(type);
  if (found == types.end()) throw std::invalid_argument("no model of the Go type " + type);
  return found->second;
}

}  // namespace

layouts::StructSpec go_spec(const GoStruct& fields, Word word) {
  const auto word_bytes = static_cast<uint64_t>(word);
  layouts::StructSpec spec{.pads_empty_tail = true};
  for (const GoField& field : fields) {
    const NumberRun run = run_of(field.type, word_bytes);
    spec.fields.push_back(
        {field.name, field.type, run.bytes * run.count, std::min(run.bytes, word_bytes)});
  }
  return spec;
}

}  // namespace splitline::claims
