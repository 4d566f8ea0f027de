#include "bench/measure/drift.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace splitline {
namespace {

// The median of this many has a third of one sample's noise.
constexpr size_t kSamplesAMoment = 16;
// The share of moments that may lie beyond each end of the range.
constexpr double kRareShare = 0.05;

// What bounds a point: a level's bandwidth or latency, or a line that threads pass around.
auto likeness_of(const Subject& subject) {
  const model::Footprint& footprint = subject.point->footprint;
  return std::tuple(subject.point->leaves_core ? "DRAM" : subject.level, subject.threads() > 1,
                    footprint.order == model::Order::Sequential, footprint.count == 1);
}

struct Departure {
  int64_t at_ns;
  double factor;  // a sample over its point's median
};

void add_departures(const Subject& subject, std::vector<Departure>& departures) {
  std::vector<double> clean;
  for (const Sample& sample : subject.samples) {
    if (!sample.disturbed) clean.push_back(sample.ns);
  }
  if (clean.empty()) return;
  const double usual = median(std::move(clean));
  for (const Sample& sample : subject.samples) {
    if (!sample.disturbed) departures.push_back({sample.at_ns, sample.ns / usual});
  }
}

Estimate range_of(std::vector<Departure> departures) {
  const size_t count = departures.size() / kSamplesAMoment;
  if (count < 2) return {1, 1, 1};
  std::sort(departures.begin(), departures.end(),
            [](const Departure& a, const Departure& b) { return a.at_ns < b.at_ns; });
  std::vector<std::vector<double>> factors(count);
  for (size_t i = 0; i < departures.size(); ++i) {
    factors[i * count / departures.size()].push_back(departures[i].factor);
  }
  std::vector<double> moments(count);
  std::transform(factors.begin(), factors.end(), moments.begin(), median);
  std::sort(moments.begin(), moments.end());
  const auto rare = static_cast<size_t>(kRareShare * static_cast<double>(count));
  return {1, std::min(moments[rare], 1.0), std::max(moments[count - 1 - rare], 1.0)};
}

}  // namespace

std::vector<Estimate> drifts_of(const std::vector<Subject>& subjects) {
  std::map<decltype(likeness_of(subjects[0])), std::vector<size_t>> alike;
  for (size_t i = 0; i < subjects.size(); ++i) {
    if (subjects[i].unit == Unit::Nanoseconds) alike[likeness_of(subjects[i])].push_back(i);
  }
  std::vector<Estimate> drifts(subjects.size(), {1, 1, 1});
  for (const auto& [likeness, members] : alike) {
    std::vector<Departure> departures;
    for (const size_t member : members) add_departures(subjects[member], departures);
    const Estimate range = range_of(std::move(departures));
    for (const size_t member : members) drifts[member] = range;
  }
  return drifts;
}

}  // namespace splitline
