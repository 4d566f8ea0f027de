#include <ranges>
#include <set>

#include "bench/engine/tests/scripted.h"
#include "bench/engine/tests/scripted_sampling.h"

namespace splitline {
namespace {

TEST_F(Sampling, FindsTheTimersStepAndCost) {
  for (const double step : {1.0, 10.0, 40.0, 1000.0}) {
    clock_.step_ns = step;
    clock_.jitter_ns = [this] { return static_cast<double>(random_() % 3000) / 100; };
    const TimerQuality timer = measure_timer(clock_);
    EXPECT_NEAR(timer.step_ns, step, 0.1 * step);
    EXPECT_NEAR(timer.cost_ns, 35, step < 100 ? 2 : 6);
  }
}

TEST_F(Sampling, CancelsOverheadAndLabelsSources) {
  add(0.25);
  add(400);
  const Result result = run();
  EXPECT_NEAR(cycles(result.points[0]), 0.25, 0.0005);
  EXPECT_NEAR(cycles(result.points[1]), 400, 0.8);
  EXPECT_NEAR(result.points[0].metrics.at("ns").estimate.value, 0.25 / 3, 0.0001);
  EXPECT_EQ(result.points[0].metrics.at("ns").source, Source::Timed);
  EXPECT_EQ(result.points[0].metrics.at("cycles").source, Source::Estimated);
  EXPECT_EQ(result.points[0].metrics.at("lines_touched").source, Source::Modelled);
  EXPECT_TRUE(result.points[0].stable);
  EXPECT_EQ(result.points[0].rounds.size(), kFewestSamples);
}

TEST_F(Sampling, ASampleLastsAHundredStepsOfACoarseTimer) {
  clock_.step_ns = 40;
  add(3);
  const PointResult point = run().points[0];
  EXPECT_GE(point.operations / point.rounds.size(), 100 * 40);
  EXPECT_NEAR(cycles(point), 3, 0.02);
}

TEST_F(Sampling, CyclesHoldWhileTheFrequencyMoves) {
  clock_.ghz = [](double ns) { return std::fmod(ns, 400e3) < 200e3 ? 2.0 : 4.0; };
  for (int i = 0; i < 50; ++i) add(4);
  for (const PointResult& point : run().points) {
    EXPECT_NEAR(cycles(point), 4, 0.02);
    EXPECT_TRUE(point.stable);
  }
}

TEST_F(Sampling, InterruptsDoNotMoveTheFigure) {
  clock_.interrupt_every_ns = 47'000;
  for (int i = 0; i < 50; ++i) add(1);
  for (const PointResult& point : run().points) EXPECT_NEAR(cycles(point), 1, 0.005);
}

TEST_F(Sampling, MostlySmtContentionGivesNoWrongFigure) {
  clock_.sibling_busy = [](double ns) { return std::fmod(ns, 1e6) > 0.3e6; };
  for (int i = 0; i < 100; ++i) add(1);
  int stable = 0;
  for (const PointResult& point : run().points) {
    if (!point.disturbed) {
      EXPECT_NEAR(cycles(point), 1, 0.02);
    }
    stable += point.stable ? 1 : 0;
  }
  EXPECT_GE(stable, 90);
}

TEST_F(Sampling, ASiblingThatBarelySlowsTheProbeIsNoticedWhereTheProbeIsSteady) {
  clock_.contended_no_op = 0.25 * 1.06;
  clock_.sibling_busy = [](double ns) { return ns > 20e6 && ns < 21e6; };
  for (int i = 0; i < 300; ++i) add(1);
  for (const PointResult& point : run().points) {
    for (const RoundCost& round : point.rounds) EXPECT_NEAR(round.cycles, 1, 0.02);
  }
}

TEST_F(Sampling, AnInterruptedClockProbeDoesNotHideASibling) {
  cpu_.slowest_no_op = 0.25;
  clock_.sibling_busy = [](double) { return true; };
  clock_.interrupt_every_ns = 110'000;
  clock_.interrupt_ns = 6000;
  for (int i = 0; i < 20; ++i) add(100, 0, 4 << 20);
  for (const PointResult& point : run().points) EXPECT_TRUE(point.disturbed);
}

TEST_F(Sampling, ADisturbedPointsFigureComesFromItsFewCleanSamples) {
  clock_.sibling_busy = [this](double) { return visits_.size() > 2; };
  add(1);
  const PointResult point = run().points[0];
  EXPECT_TRUE(point.disturbed);
  EXPECT_NEAR(cycles(point), 1, 0.01);
  EXPECT_NEAR(point.cost().high, 1.6, 0.02);
}

TEST_F(Sampling, ATinyRunOutlastsASiblingThatIsBusyAsItStarts) {
  clock_.sibling_busy = [](double ns) { return ns < 30e6; };
  policy_.round_spacing = 16ms;
  add(1);
  const PointResult point = run().points[0];
  EXPECT_NEAR(cycles(point), 1, 0.01);
  EXPECT_TRUE(point.stable);
}

TEST_F(Sampling, ASiblingThatNeverRestsIsNoticedOnACoreOfKnownWidth) {
  cpu_.slowest_no_op = 0.25;
  add(1);
  EXPECT_TRUE(run().points[0].stable);
  clock_.sibling_busy = [](double) { return true; };
  EXPECT_TRUE(run().points[0].disturbed);
}

TEST_F(Sampling, ASiblingOnAnotherCoreOfATeamIsWaitedOutOrDisturbsIt) {
  add(1);
  double contended_until_ns = 150e6;
  add_team(1, [&](double ns) { return ns < contended_until_ns; });
  EXPECT_TRUE(run().points[1].stable);
  contended_until_ns = 1e18;
  const Result result = run();
  EXPECT_TRUE(result.points[0].stable);
  EXPECT_TRUE(result.points[1].disturbed);
  EXPECT_LT(waited(result, Wait::SmtContention), 250ms);
  EXPECT_EQ(commonest_disturbance(totals(result)), Disturbance::SmtContention);
}

TEST_F(Sampling, APointAfterSlowOnesWaitsForTheThrottleToLift) {
  clock_.throttles = true;
  cpu_.throttles_loads_and_stores.reset();
  for (int i = 0; i < 4; ++i) {
    add_custom(64, [this](uint64_t iterations, double) { clock_.spend_on_traffic(iterations); });
    add(30e6, 0, 1 << 30);
  }
  const Result result = run();
  for (size_t i = 0; i < points_.size(); i += 2) {
    for (const RoundCost& round : result.points.at(i).rounds) EXPECT_NEAR(round.cycles, 1, 0.01);
  }
}

TEST_F(Sampling, AnOuterCacheIsGivenTimeToReachItsSpeed) {
  cpu_.outer_cache_warm_up = cpu_.outer_cache_wake_up = 500us;
  add_custom(2 << 20, [this](uint64_t iterations, double visit_ns) {
    clock_.spend(iterations * (visit_ns < 0.45e6 ? 20 : 10));
  });
  EXPECT_NEAR(cycles(run().points[0]), 10, 0.05);
  // Where the system hides that cache too.
  for (const size_t reported : {2, 0}) {
    machine_.caches.resize(reported);
    EXPECT_NEAR(cycles(run().points[0]), 10, 0.05) << reported;
  }
}

TEST_F(Sampling, BeyondL2TheOverheadOfACallIsCancelledToo) {
  add_custom(4 << 20,
             [this](uint64_t iterations, double) { clock_.spend(60'000 + iterations * 10); });
  // An interrupt in the longer run must not pass for the cleaner attempt.
  clock_.interrupt_every_ns = 700'000;
  clock_.interrupt_ns = 15'000;
  const Result result = run();
  for (const RoundCost& round : result.points[0].rounds) EXPECT_NEAR(round.cycles, 10, 0.01);
}

TEST_F(Sampling, AWorkloadWithItsOwnMemoryAndASlowCallGetsLongRuns) {
  Point& point = points_[add_custom(
      16 << 10, [this](uint64_t iterations, double) { clock_.spend(6000 + iterations * 2); })];
  point.memory_bytes = 0;
  point.least_run = std::chrono::microseconds(100);
  const PointResult measured = run().points[0];
  EXPECT_EQ(measured.level, "L1");
  EXPECT_NEAR(cycles(measured), 2, 0.002);
  EXPECT_GT(measured.operations / measured.rounds.size() * 2 / 3, 90'000);
}

TEST_F(Sampling, WhatMovesLikePointsTogetherIsInEveryOnesInterval) {
  // One round in 15 meets a slower cache, which no point's own interval would include.
  policy_.rounds = 15;
  size_t visits = 0;
  surroundings_.proceed = [&](double) { return ++visits > 0; };
  for (int i = 0; i < 40; ++i) {
    add_custom(4 << 20, [&](uint64_t iterations, double) {
      clock_.spend(iterations * (visits / points_.size() == 7 ? 13 : 10));
    });
  }
  add_custom(64, [this](uint64_t iterations, double) { clock_.spend(iterations); });
  add_custom(1 << 30, [this](uint64_t iterations, double) { clock_.spend(100 * iterations); });
  for (const PointResult& point : run().points) {
    const bool moved = point.level == "L3";
    EXPECT_NEAR(point.cost().high / point.cost().value, moved ? 1.3 : 1, 0.01) << point.level;
    EXPECT_NEAR(point.cost().low / point.cost().value, 1, 0.01);
    EXPECT_EQ(point.stable, !moved);
  }
}

TEST_F(Sampling, NoiseAloneIsNotTakenForDrift) {
  for (int i = 0; i < 200; ++i) add(100, 0.2, 4 << 20);
  const Result result = run();
  ASSERT_EQ(result.points.size(), 200);
  for (const PointResult& point : result.points) {
    auto rounds =
        point.rounds | std::views::transform(&RoundCost::ns) | std::ranges::to<std::vector>();
    const Estimate own = estimate(rounds);
    EXPECT_LT(point.cost().high / point.cost().low, 1.05 * own.high / own.low);
  }
}

TEST_F(Sampling, AFewNoisyPointsDoNotWidenTheOthers) {
  for (int i = 0; i < 42; ++i) add(100, i < 40 ? 0.01 : 0.4, 4 << 20);
  for (seed_ = 1; seed_ <= 5; ++seed_) {
    const Result result = run();
    for (size_t i = 0; i < 40; ++i) EXPECT_LT(result.points[i].cost().relative_half_width(), 0.03);
  }
}

TEST_F(Sampling, EveryAttemptIsPrepared) {
  // Past what was prepared, it would run from the cache.
  struct Exhaustible : Workload {
    void prepare(uint64_t iterations) override { fresh = iterations; }
    void run(uint64_t iterations) override {
      const uint64_t slow = std::min(iterations, fresh);
      fresh -= slow;
      clock->spend(300.0 * slow + 45.0 * (iterations - slow));
    }
    ScriptedClock* clock = nullptr;
    uint64_t fresh = 65'536;
  };
  points_[add(0, 0, 1 << 30)].open = [this](const Visit&) {
    auto workload = std::make_unique<Exhaustible>();
    workload->clock = &clock_;
    return workload;
  };
  clock_.sibling_busy = [](double ns) { return ns > 10e6 && ns < 20e6; };
  EXPECT_NEAR(cycles(run().points[0]), 300, 1);
}

TEST_F(Sampling, OnlyWidePointsGetMoreRounds) {
  add(1);
  add(1, 0.04);
  add(1, 0.5);
  const Result result = run();
  EXPECT_EQ(result.points[0].rounds.size(), 6);
  EXPECT_GT(result.points[1].rounds.size(), 6);
  EXPECT_EQ(result.points[2].rounds.size(), 6 + policy_.most_extra_rounds / 3);
  EXPECT_FALSE(result.points[2].stable);
}

TEST_F(Sampling, BeyondL2StabilityIsJudgedInNanoseconds) {
  add(100, 0.03, 4 << 20);
  const PointResult point = run().points[0];
  EXPECT_EQ(point.level, "L3");
  EXPECT_EQ(point.unit, Unit::Nanoseconds);
  EXPECT_TRUE(point.stable);
}

TEST_F(Sampling, RoundsAreSeededAndPairsRunAsAbba) {
  for (int i = 0; i < 8; ++i) add(1);
  points_[5].baseline = "p2";
  run();
  const std::vector<size_t> first = std::exchange(visits_, {});
  ASSERT_EQ(first.size(), 48);
  std::vector<size_t> pair;
  for (size_t i = 0; i < first.size(); ++i) {
    if (i % 8 == 0) {
      EXPECT_EQ(std::set(&first[i], &first[i] + 8).size(), 8);
    }
    if (first[i] != 2 && first[i] != 5) continue;
    EXPECT_EQ(first.at(i + 1), 7 - first[i]);
    pair.push_back(first[i++]);
  }
  for (size_t round = 0; round < 6; round += 2) EXPECT_NE(pair[round], pair[round + 1]);
  run();
  EXPECT_EQ(std::exchange(visits_, {}), first);
  seed_ = 2;
  run();
  EXPECT_NE(visits_, first);
}

TEST_F(Sampling, EqualPointsGiveNoFindingAndFivePercentIsFound) {
  std::vector<Pair> pairs;
  pairs.reserve(600);
  for (int i = 0; i < 600; ++i) {
    pairs.emplace_back(add(1, 0.02), add(i % 2 == 0 ? 1 : 1.05, 0.02));
  }
  const Result result = run(pairs);
  int false_findings = 0;
  int found = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const Verdict verdict =
        compare(result.points[pairs[i].first], result.points[pairs[i].second]).verdict;
    if (i % 2 == 0) false_findings += verdict == Verdict::Faster || verdict == Verdict::Slower;
    if (i % 2 == 1) found += verdict == Verdict::Slower;
  }
  EXPECT_LT(false_findings, 3);
  EXPECT_GT(found, 270);
}

TEST_F(Sampling, NoisyEqualPointsInMemoryGiveNoFindingEither) {
  policy_.least_extra_time = 1000s;
  std::vector<Pair> pairs;
  pairs.reserve(1000);
  for (int i = 0; i < 1000; ++i)
    pairs.emplace_back(add(100, 0.05, 1 << 30), add(100, 0.05, 1 << 30));
  const Result result = run(pairs);
  int false_findings = 0;
  for (const auto& [baseline, candidate] : pairs) {
    const Verdict verdict = compare(result.points[baseline], result.points[candidate]).verdict;
    false_findings += verdict == Verdict::Faster || verdict == Verdict::Slower;
  }
  EXPECT_LT(false_findings, 5);
}

TEST_F(Sampling, ABusyNeighbourDisturbsOnlyPointsThatShareMemoryWithIt) {
  add(1);
  add(100, 0, 4 << 20);
  add(200, 0, 4 << 20);
  points_[2].baseline = "p1";
  surroundings_.foreign_load = [] { return ForeignLoad{.on_neighbours = 1}; };
  const Result result = run();
  EXPECT_TRUE(result.points[0].stable);
  EXPECT_TRUE(result.points[1].disturbed);
  EXPECT_FALSE(result.points[1].stable);
  EXPECT_EQ(result.points[2].versus->verdict, Verdict::Slower);
  EXPECT_TRUE(result.points[2].versus->under_load);
}

TEST(UnderLoad, AWholeVisitThatIsSlowerThanSlicesProvesNothing) {
  const auto verdict = [](double sliced_cycles, double whole_cycles, bool loaded) {
    PointResult sliced = scripted::point("p", {{"side", "sliced"}}, sliced_cycles);
    sliced.slices = sliced.rounds;
    PointResult whole = scripted::point("p", {{"side", "whole"}}, whole_cycles);
    sliced.disturbed = whole.disturbed = loaded;
    return compare(sliced, whole).verdict;
  };
  EXPECT_EQ(verdict(10, 40, true), Verdict::Inconclusive);
  EXPECT_EQ(verdict(40, 10, true), Verdict::Faster);
  EXPECT_EQ(verdict(10, 40, false), Verdict::Slower);
}

TEST_F(Sampling, UnderLoadNoisyEqualPointsGiveNoFindingAndALargeGainStands) {
  policy_.most_extra_rounds = 0;
  surroundings_.foreign_load = [] { return ForeignLoad{.on_neighbours = 1}; };
  constexpr int kPairs = 2000;
  for (int i = 0; i < kPairs + 100; ++i) {
    const size_t baseline = add(100, 0.2, 4 << 20);
    const size_t candidate = add(i < kPairs ? 100 : 20, 0.2, 4 << 20);
    points_[candidate].baseline = points_[baseline].name;
  }
  const Result result = run();
  int false_findings = 0;
  for (int i = 0; i < kPairs + 100; ++i) {
    const Verdict verdict = result.points.at(2 * i + 1).versus.value().verdict;
    if (i < kPairs) false_findings += verdict == Verdict::Faster || verdict == Verdict::Slower;
    if (i >= kPairs) {
      EXPECT_EQ(verdict, Verdict::Faster);
    }
  }
  EXPECT_LT(false_findings, kPairs / 200);
}

TEST_F(Sampling, PassesGoOnUntilTheCacheHasAdoptedTheWorkingSet) {
  // Each pass leaves half of the lines that are still missing.
  struct Adopted : Workload {
    void warm() override {
      run(10'000);
      missing /= 2;
    }
    void run(uint64_t iterations) override { clock->spend(iterations * (10 + 20 * missing)); }
    ScriptedClock* clock = nullptr;
    double missing = 1;
  };
  Point& point = points_[add(0, 0, 24 << 20)];
  point.warms_by_passes = true;
  point.open = [this](const Visit&) {
    auto workload = std::make_unique<Adopted>();
    workload->clock = &clock_;
    return workload;
  };
  EXPECT_NEAR(cycles(run().points[0]), 10, 0.1);
}

TEST_F(Sampling, OnlyAnArrayBeyondTheCacheIsSparedPassesOnACpuThatSettlesAtOnce) {
  struct Passes : Workload {
    void warm() override {
      run(100'000);
      ++*passes;
    }
    void run(uint64_t iterations) override { clock->spend(iterations * 10); }
    ScriptedClock* clock = nullptr;
    size_t* passes = nullptr;
  };
  cpu_.memory_settles_in_one_pass = true;
  std::array<size_t, 2> passes{};
  std::array<size_t, 2> visits{};
  for (size_t i = 0; i < 2; ++i) {
    Point& point = points_[add(0, 0, i == 0 ? 24 << 20 : 48 << 20)];
    point.warms_by_passes = true;
    point.open = [&, i](const Visit&) {
      ++visits[i];
      auto workload = std::make_unique<Passes>();
      workload->clock = &clock_;
      workload->passes = &passes[i];
      return workload;
    };
  }
  run();
  EXPECT_GT(passes[0], visits[0]);
  EXPECT_EQ(passes[1], visits[1]);
}

TEST_F(Sampling, StoresLeftInTheBufferArePaidForByTheirOwnRun) {
  // The buffer takes the first 100 stores at once, and drains while nothing else runs.
  double buffered = 0;
  double stored_at_ns = 0;
  clock_.drain = [&] { clock_.time_ns += std::exchange(buffered, 0) * 24 / 3; };
  add_custom(64, [&](uint64_t stores, double) {
    if (clock_.time_ns - stored_at_ns > 1000) buffered = 0;
    const double absorbed = std::min<double>(100 - buffered, stores);
    buffered += absorbed;
    clock_.spend(24 * (stores - absorbed));
    stored_at_ns = clock_.time_ns;
  });
  EXPECT_NEAR(cycles(run().points[0]), 24, 0.1);
}

TEST_F(Sampling, ASharedL2AndABusyTeamCpuAreDisturbancesToo) {
  machine_ = made_up::machine("pack:1 l2:1(size=1048576) l1d:4(size=32768) core:1 pu:1");
  add(10, 0, 256 << 10);
  surroundings_.foreign_load = [] { return ForeignLoad{.on_neighbours = 1}; };
  EXPECT_TRUE(run().points[0].disturbed);
  points_[add(1)].other_cpus = {2};
  surroundings_.foreign_load = [] { return ForeignLoad{.by_cpu = {{2, 1}}}; };
  const Result result = run();
  EXPECT_FALSE(result.points[0].disturbed);
  EXPECT_TRUE(result.points[1].disturbed);
}

TEST_F(Sampling, LinesThatOverfillOneSetAreNotInThatCache) {
  machine_.caches[0].ways = 8;
  points_[add(12)].footprint = {{{0, 4096, {{0, 8}}}}, 32, model::Order::Cycle};
  EXPECT_EQ(run().points[0].level, "L2");
}

TEST_F(Sampling, AnotherProgramOnOurCpuDisturbsWhatItEvicts) {
  add(100, 0, 4 << 20);
  clock_.preempted = true;
  surroundings_.foreign_load = [] { return ForeignLoad{.on_our_cpu = 0.5}; };
  EXPECT_TRUE(run().points[0].disturbed);
}

TEST_F(Sampling, ACorrectionIsSubtractedAndMakesAnEstimate) {
  add(9);
  add(6);
  points_[0].correction = "p1";
  points_[0].correction_share = 0.5;
  points_[1].hidden = true;
  const Result result = run();
  ASSERT_EQ(result.points.size(), 1);
  EXPECT_NEAR(cycles(result.points[0]), 6, 0.02);
  EXPECT_EQ(result.points[0].metrics.at("ns").source, Source::Estimated);
}

TEST_F(Sampling, StoppingKeepsWhatWasMeasuredWithoutAnInterval) {
  for (int i = 0; i < 10; ++i) add(1);
  surroundings_.proceed = [this](double) { return visits_.size() < 4; };
  const Result result = run();
  EXPECT_FALSE(result.context.complete);
  ASSERT_EQ(result.points.size(), 4);
  EXPECT_FALSE(result.points[0].cost().bounded);
  EXPECT_FALSE(result.points[0].stable);
}

TEST(BestSpeed, AllowsAProbeItsOwnSpreadButNoMoreThanTheMargin) {
  BestSpeed two_speeds(1.12);
  for (int i = 0; i < 640; ++i) two_speeds.record(i % 8 == 0 ? 1 : i % 2 == 0 ? 1.07 : 1.3);
  EXPECT_FALSE(two_speeds.slow(1.07));
  EXPECT_TRUE(two_speeds.slow(1.1));
  EXPECT_TRUE(two_speeds.slow(1.3));
}

TEST(ChainCheck, TellsEmulatorsFromCores) {
  EXPECT_EQ((ChainCheck{3000, 3, 4}.emulator_sign()), "");
  EXPECT_EQ((ChainCheck{3000, 2, 2}.emulator_sign()), "");
  EXPECT_EQ((ChainCheck{2000, 5, 9.2}.emulator_sign()), "");
  EXPECT_NE((ChainCheck{1000, 1, 1}.emulator_sign()), "");
  EXPECT_NE((ChainCheck{1000, 3, 25}.emulator_sign()), "");
}

}  // namespace
}  // namespace splitline
