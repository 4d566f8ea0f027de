#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/output/formats.h"
#include "bench/output/json_point.h"

namespace splitline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void put_text(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json estimate_json(const Estimate& estimate, Json object = Json::object()) {
  object["value"] = to_six_digits(estimate.value);
  if (estimate.bounded) {
    object["low"] = to_six_digits(estimate.low);
    object["high"] = to_six_digits(estimate.high);
  }
  return object;
}

Json layout_json(const LayoutRecord& layout) {
  Json arrays = Json::array();
  for (const LayoutRecord::Array& array : layout.arrays) {
    Json fields = Json::array();
    for (const LayoutRecord::Field& field : array.fields) {
      fields.push_back({{"name", field.name},
                        {"type", field.type},
                        {"offset", field.offset},
                        {"size", field.size},
                        {"hot", field.hot}});
    }
    arrays.push_back({{"size", array.size}, {"align", array.align}, {"fields", fields}});
  }
  return {{"type", layout.type},
          {"variant", layout.variant},
          {"shift", layout.shift},
          {"arrays", arrays}};
}

void put_machine(Json& own, const Context& context) {
  const Machine& machine = context.machine;
  own["arch"] = machine.arch;
  own["cpu"] = machine.cpu_name;
  own["cpu_id"] = machine.cpu_id;
  own["core"] = machine.cpu;
  put_text(own, "core_kind", machine.core_kind);
  own["isa"] = machine.isa.name;
  own["vector_bytes"] = machine.isa.vector_bytes;
  if (machine.isa.sve_bytes > 0) own["sve_bytes"] = machine.isa.sve_bytes;
  own["line_bytes"] = machine.line_bytes;
  own["page_bytes"] = machine.page_bytes;
  if (machine.huge_page_bytes > 0) own["huge_page_bytes"] = machine.huge_page_bytes;
  if (context.huge_page_share) own["huge_page_share"] = to_six_digits(*context.huge_page_share);
  own["caches_source"] = machine.caches.empty()    ? "unknown"
                         : context.caches_measured ? "measured"
                                                   : "reported";
  own["memory_budget"] = machine.memory_budget;
  own["kernel"] = machine.kernel;
  put_text(own, "governor", machine.governor);
  put_text(own, "hypervisor", machine.hypervisor);
  own["emulated"] = !machine.emulator.empty();
  put_text(own, "emulator", machine.emulator);
}

Json context_json(const Context& context) {
  Json own{{"format", kFormatVersion},
           {"version", SPLITLINE_VERSION},
           {"program", context.program},
           {"label", context.label}};
  put_machine(own, context);
  own["optimised"] = context.optimised;
  own["complete"] = context.complete;
  own["engine"] = context.engine;
  own["effort"] = context.effort;
  own["seed"] = context.seed;
  own["seconds"] = to_six_digits(context.seconds);
  own["compiler"] = context.compiler;
  own["compiler_flags"] = context.compiler_flags;
  own["arguments"] = context.arguments;
  own["timer"] = {{"step_ns", to_six_digits(context.timer_step_ns)},
                  {"cost_ns", to_six_digits(context.timer_cost_ns)}};
  if (context.noise_floor) own["noise_floor"] = estimate_json(*context.noise_floor);
  own["counters"] = Json::object();
  for (const CounterStatus& counter : context.counters) {
    Json& entry = own["counters"][counter.name] = {{"status", counter.status}};
    put_text(entry, "reason", counter.reason);
    put_text(entry, "event", counter.event);
    put_text(entry, "fidelity", counter.fidelity);
  }
  own["layouts"] = Json::array();
  for (const LayoutRecord& layout : context.layouts) own["layouts"].push_back(layout_json(layout));
  own["skipped"] = Json::array();
  for (const Skipped& point : context.skipped) {
    own["skipped"].push_back({{"name", point.name}, {"reason", point.reason}});
  }
  own["warnings"] = context.warnings;

  Json caches = Json::array();
  for (const Cache& cache : context.machine.caches) {
    caches.push_back({{"type", cache.level == 1 ? "Data" : "Unified"},
                      {"level", cache.level},
                      {"size", cache.bytes},
                      {"num_sharing", cache.sharing}});
    if (cache.ways > 0) caches.back()["ways"] = cache.ways;
  }
  return {{"date", context.date},
          {"num_cpus", context.machine.cpu_count},
          {"mhz_per_cpu", std::lround(context.mhz)},
          {"library_build_type", context.optimised ? "release" : "debug"},
          {"caches", caches},
          {"splitline", own}};
}

Json finding_json(const Finding& finding) {
  Json object{{"id", finding.id},
              {"experiment", finding.experiment},
              {"text", finding.text},
              {"verdict", to_string(finding.verdict)},
              {"headline", finding.headline}};
  if (finding.ratio) object["ratio"] = estimate_json(*finding.ratio);
  put_text(object, "baseline", finding.baseline);
  put_text(object, "candidate", finding.candidate);
  for (const Quantity& quantity : finding.quantities) {
    Json entry =
        estimate_json(quantity.metric.estimate, {{"name", quantity.name}, {"unit", quantity.unit}});
    entry["source"] = to_string(quantity.metric.source);
    object["quantities"].push_back(entry);
  }
  return object;
}

Json claim_json(const Claim& claim) {
  Json object{{"id", claim.id},
              {"number", claim.number},
              {"group", claim.group},
              {"text", claim.text},
              {"verdict", to_string(claim.verdict)}};
  put_text(object, "condition", claim.condition);
  object["evidence"] = claim.evidence;
  object["criterion"] = claim.criterion;
  object["points"] = claim.points;
  return object;
}

template <typename Item, typename Write>
void append_lines(std::string& out, const char* key, const std::vector<Item>& items, Write write) {
  out += fmt::format(",\n\"{}\": [", key);
  for (const Item& item : items) {
    out += &item == items.data() ? "\n" : ",\n";
    write(item);
  }
  out += "\n]";
}

}  // namespace

std::string to_json(const Result& result) {
  std::string out = "{\n\"context\": " + dump(context_json(result.context), 1);
  out.reserve(out.size() + 1200 * result.points.size());
  append_lines(out, "benchmarks", result.points,
               [&](const PointResult& point) { append_point_json(point, out); });
  append_lines(out, "findings", result.findings,
               [&](const Finding& finding) { out += dump(finding_json(finding)); });
  append_lines(out, "claims", result.claims,
               [&](const Claim& claim) { out += dump(claim_json(claim)); });
  out += "\n}\n";
  return out;
}

}  // namespace splitline
