#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "bench/model/footprint.h"

namespace splitline::model {
namespace {

template <typename Visit>
void for_each_access(const Footprint& footprint, uint64_t element, Visit visit) {
  for (const Stream& stream : footprint.streams) {
    for (const Access& access : stream.accesses) {
      const uint64_t first = stream.base + element * stream.stride + access.offset;
      visit(first, first + access.width - 1, access.store);
    }
  }
}

Expectation count_one_by_one(const Footprint& footprint, const Geometry& geometry) {
  Expectation counted;
  const uint64_t line = geometry.line_bytes;
  const double share = 1.0 / footprint.count;
  std::set<uint64_t> all;
  for (uint64_t element = 0; element < footprint.count; ++element) {
    std::set<uint64_t> own;
    for_each_access(footprint, element, [&](uint64_t first, uint64_t last, bool store) {
      if (first / line != last / line)
        (store ? counted.split_stores : counted.split_loads) += share;
      if (first / geometry.page_bytes != last / geometry.page_bytes) counted.page_splits += share;
      for (uint64_t index = first / line; index <= last / line; ++index) own.insert(index);
    });
    all.insert(own.begin(), own.end());
    counted.lines_touched += share * own.size();
  }
  if (footprint.order == Order::Sequential) counted.lines_touched = share * all.size();
  counted.working_set_bytes = all.size() * line;
  return counted;
}

double simulate_lru(const Footprint& footprint, const CacheShape& cache) {
  std::vector<std::vector<uint64_t>> sets(cache.bytes / 64 / cache.ways);
  std::vector<uint64_t> order(footprint.count);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(7);
  if (footprint.order == Order::Cycle) std::shuffle(order.begin(), order.end(), random);
  const uint64_t operations = footprint.count * (1 + 10'000 / footprint.count);
  double misses = 0;
  for (uint64_t step = 0; step < 2 * operations; ++step) {
    if (step == operations) misses = 0;
    const uint64_t index = footprint.order == Order::Random ? random() : step;
    for_each_access(footprint, order[index % order.size()],
                    [&](uint64_t first, uint64_t last, bool) {
                      for (uint64_t line = first / 64; line <= last / 64; ++line) {
                        std::vector<uint64_t>& set = sets[line % sets.size()];
                        if (std::erase(set, line) == 0) ++misses;
                        if (set.size() == cache.ways) set.erase(set.begin());
                        set.push_back(line);
                      }
                    });
  }
  return misses / operations;
}

// Arrays of structs with fields in any place. Those that are scanned may share a line.
Footprint random_layout(std::mt19937_64& random) {
  const auto below = [&](uint64_t limit) { return random() % limit; };
  Footprint footprint{{}, 1 + below(below(4) == 0 ? 3 : 200), static_cast<Order>(below(3))};
  uint64_t base = below(5000);
  for (uint64_t array = below(3); array < 3; ++array) {
    Stream stream{base, 1 + below(below(2) == 0 ? 32 : 400)};
    for (uint64_t field = below(4); field < 4; ++field) {
      const uint64_t offset = below(stream.stride);
      const uint64_t width = 1 + below(std::min<uint64_t>(stream.stride - offset, 160));
      stream.accesses.push_back({offset, width, below(2) == 0});
    }
    base += stream.stride * footprint.count + below(100);
    if (footprint.order != Order::Sequential) base += 256;
    footprint.streams.push_back(stream);
  }
  return footprint;
}

TEST(SplitModel, EqualsABruteForceCountOnRandomLayouts) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    SCOPED_TRACE(trial);
    const Footprint footprint = random_layout(random);
    const Geometry geometry{uint64_t{32} << random() % 4, uint64_t{4096} << random() % 3};
    const Expectation model = expect(footprint, geometry);
    const Expectation counted = count_one_by_one(footprint, geometry);
    ASSERT_NEAR(model.split_loads, counted.split_loads, 1e-9);
    ASSERT_NEAR(model.split_stores, counted.split_stores, 1e-9);
    ASSERT_NEAR(model.page_splits, counted.page_splits, 1e-9);
    ASSERT_EQ(model.working_set_bytes, counted.working_set_bytes);
    ASSERT_NEAR(model.lines_touched, counted.lines_touched, 1e-9);
  }
}

TEST(SplitModel, CountsSharedLinesOnce) {
  const Footprint pair{{{60, 0, {{0, 8, true}}}, {62, 0, {{0, 4}}}}};
  EXPECT_EQ(expect(pair, {}).lines_touched, 2);
  for (const uint64_t distance : {0, 8, 100, 4096, 9000}) {
    const Footprint trailing{{{distance, 8, {{0, 8, true}}}, {0, 8, {{0, 8}}}}, 1024};
    EXPECT_NEAR(expect(trailing, {}).working_set_bytes,
                count_one_by_one(trailing, {}).working_set_bytes, 64);
  }
}

TEST(SplitModel, IsExactForATrillionElements) {
  const Expectation packed = expect({{{0, 10, {{1, 8}}}}, 1'024'000'000'000}, {});
  EXPECT_DOUBLE_EQ(packed.split_loads, 0.125);
  EXPECT_DOUBLE_EQ(packed.page_splits, 0.125 / 64);
  EXPECT_DOUBLE_EQ(packed.lines_touched, 10.0 / 64);
}

TEST(MissModel, ExpectsNothingOfAnEmptyFootprint) {
  const Expectation nothing = expect({}, {64, 4096, {{32768, 8}}});
  EXPECT_EQ(nothing.working_set_bytes, 0);
  EXPECT_EQ(nothing.misses, std::vector<double>{0});
}

TEST(MissModel, SeesSetConflictsAsAnLruCacheDoes) {
  const CacheShape cache{32768, 8};
  for (const uint64_t stride : {512, 2048, 4096, 4160, 16384}) {
    for (const uint64_t count : {8, 9, 16, 17, 64, 68, 80}) {
      const Footprint footprint{{{0, stride, {{0, 8}}}}, count, Order::Cycle};
      EXPECT_NEAR(expect(footprint, {64, 4096, {cache}}).misses[0], simulate_lru(footprint, cache),
                  1e-6)
          << count << " elements " << stride << " bytes apart";
    }
  }
}

TEST(MissModel, SeesNoConflictWhereThePagesOrTheWaysAreUnknown) {
  const Footprint footprint{{{0, 65536, {{0, 8}}}}, 32, Order::Cycle};
  EXPECT_EQ(expect(footprint, {64, 4096, {{512 << 10, 8}}}).misses[0], 0);
  EXPECT_NEAR(expect(footprint, {64, 2 << 20, {{512 << 10, 8}}}).misses[0], 1, 1e-9);
  EXPECT_EQ(expect(footprint, {64, 2 << 20, {{512 << 10, 0}}}).misses[0], 0);
}

TEST(MissModel, FollowsAnLruCacheInEveryOrderFromTwiceItsSize) {
  const CacheShape cache{16384, 8};
  for (const Order order : {Order::Sequential, Order::Random, Order::Cycle}) {
    for (const Stream& stream : {Stream{0, 24, {{8, 8}}}, Stream{60, 64, {{0, 8}}},
                                 Stream{0, 100, {{0, 4}, {90, 8}}}, Stream{0, 128, {{0, 8}}}}) {
      const Footprint footprint{{stream}, 2 * cache.bytes / stream.stride, order};
      const double simulated = simulate_lru(footprint, cache);
      EXPECT_NEAR(expect(footprint, {64, 4096, {cache}}).misses[0], simulated, 0.06 * simulated)
          << "stride " << stream.stride << ", order " << static_cast<int>(order);
    }
  }
}

}  // namespace
}  // namespace splitline::model
