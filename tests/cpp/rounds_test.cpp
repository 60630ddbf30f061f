#include <gtest/gtest.h>

#include <random>

#include "bench/harness/disturbance.h"
#include "bench/harness/results.h"
#include "bench/platform/core_finder.h"
#include "bench/platform/gpu_context.h"
#include "memory/thread_team.h"

namespace cumem {
namespace {

const Conditions kUsual{
    .loop_seconds = 9e-6, .memory_seconds = 12e-6, .launch_seconds = 10e-6, .gpu_megahertz = 1980};

Round round_taking(double seconds, Conditions conditions = kUsual) {
  return {.samples = 60,
          .seconds = seconds,
          .parts = {{"half_seconds", seconds / 2}},
          .spread = {seconds},
          .bytes = 100,
          .conditions = conditions};
}

Conditions crowded() {
  Conditions conditions = kUsual;
  conditions.queued_share = 0.5;
  return conditions;
}

Row row_of(const std::vector<Round>& rounds, std::optional<int> most_counted = {},
           Bound bound = Bound::kCpu) {
  Measurement measurement(most_counted, bound);
  for (const Round& round : rounds) measurement.add(round, kUsual);
  measurement.estimate_with({bound, 0});
  return measurement.row({});
}

double width(const Row& row) {
  return row.counters.at("high_seconds") / row.counters.at("low_seconds");
}

TEST(Round, LeavesOutStallsAndSamplesOnASharedCoreButKeepsThemInSight) {
  const std::vector<double> seconds = {1, 1.5, 1.5, 1.5, 1, 90, 1};
  const Round round = round_of({seconds, std::vector<Counters>(seconds.size()), {0, 4, 5, 6}});
  EXPECT_DOUBLE_EQ(round.seconds, 1);
  EXPECT_EQ(round.shared_core_samples, 3);
  EXPECT_EQ(round.shared_core_seconds, 1.5);
  EXPECT_EQ(round.spread.back(), 90);
  EXPECT_DOUBLE_EQ(round_of({{2, 4}, {{}, {}}, {}}).seconds, 3);
}

TEST(Measurement, OneSlowRoundMovesTheMaximumAndNotTheTime) {
  Row row = row_of({round_taking(2), round_taking(50), round_taking(2)});
  EXPECT_DOUBLE_EQ(row.real_seconds, 2);
  EXPECT_DOUBLE_EQ(row.counters["half_seconds"], 1);
  EXPECT_DOUBLE_EQ(row.counters["bytes_per_second"], 50);
  EXPECT_EQ(row.counters["p99_seconds"], 50);
  EXPECT_EQ(row.counters["max_seconds"], 50);
}

TEST(Measurement, DisturbedRoundsGiveWayToTheirRetakesAndAreCounted) {
  const std::vector<Round> rounds = {round_taking(3, crowded()), round_taking(3, crowded()),
                                     round_taking(2), round_taking(2), round_taking(2)};
  Row row = row_of(rounds);
  EXPECT_DOUBLE_EQ(row.real_seconds, 2);
  EXPECT_EQ(row.counters["rounds"], 3);
  EXPECT_EQ(row.counters["disturbed_rounds"], 2);
  EXPECT_EQ(row_of(rounds, 4).counters["rounds"], 4);
}

TEST(Measurement, DisturbedRoundsThatAgreeStillWidenTheInterval) {
  EXPECT_GT(width(row_of(std::vector(3, round_taking(3, crowded())))), 1.5);
  EXPECT_LT(width(row_of(std::vector(3, round_taking(3)))), 1.1);
}

TEST(Measurement, OnlyWhatDisturbsTheGpuWidensAGpuBoundCase) {
  Conditions shared_gpu = kUsual;
  shared_gpu.launch_seconds = 2e-3;
  EXPECT_LT(width(row_of(std::vector(3, round_taking(3, crowded())), {}, Bound::kGpu)), 1.02);
  EXPECT_GT(width(row_of(std::vector(3, round_taking(3, shared_gpu)), {}, Bound::kGpu)), 1.5);
}

TEST(Measurement, AnIntervalDoesNotPassWhatPcieCanCarry) {
  Measurement measurement({}, Bound::kCpu);
  Round round = round_taking(1);
  round.counters = {{"bytes_to_device", 60e9}, {"bytes_to_host", 30e9}};
  measurement.add(round, kUsual);
  const auto low = [&](const char* attachment, const char* link) {
    const Context context{{"cumem_gpu_attachment", attachment}, {"cumem_pcie_link_max", link}};
    return measurement.row({}, pcie_bytes_per_second(context)).counters.at("low_seconds");
  };
  const double unlimited = measurement.estimate().low_seconds;
  EXPECT_LT(unlimited, 0.9);
  EXPECT_NEAR(60 / low("pcie", "Gen5 x16"), 63, 0.1);
  EXPECT_EQ(low("pcie", "unknown"), unlimited);
  EXPECT_EQ(low("coherent", "Gen5 x16"), unlimited);
  EXPECT_EQ(low("pcie", "Gen3 x16"), unlimited);
}

TEST(Disturbance, EachSignIsEnoughAlone) {
  const auto disturbed_by = [](auto figure, auto value) {
    Conditions during = kUsual;
    during.*figure = value;
    return is_disturbed(during, kUsual);
  };
  EXPECT_FALSE(is_disturbed(kUsual, kUsual));
  EXPECT_TRUE(disturbed_by(&Conditions::loop_seconds, 12e-6));
  EXPECT_TRUE(disturbed_by(&Conditions::memory_seconds, 24e-6));
  EXPECT_TRUE(disturbed_by(&Conditions::launch_seconds, 2e-3));
  EXPECT_TRUE(disturbed_by(&Conditions::stolen_share, 0.3));
  EXPECT_TRUE(is_disturbed({.gpu_megahertz = 1400, .gpu_throttled = true}, kUsual));
  EXPECT_FALSE(disturbed_by(&Conditions::gpu_throttled, true));
  EXPECT_FALSE(disturbed_by(&Conditions::gpu_megahertz, 345));
}

TEST(Disturbance, AFreeCoreIsUsualEvenWhenItIsRare) {
  const Conditions shared{.loop_seconds = 13e-6};
  std::vector<const Conditions*> all(8, &shared);
  all.insert(all.end(), 2, &kUsual);
  EXPECT_TRUE(is_disturbed(shared, usual_conditions(all)));
}

TEST(Estimate, HoldsAnIndependentRunAboutNineTimesInTen) {
  std::mt19937 random(1);
  for (const int rounds : {3, 5, 12}) {
    // The rounds of one run share a part of their noise.
    const auto run = [&] {
      std::normal_distribution noise(0.0, 0.05);
      const double drift = noise(random) / 2;
      std::vector<double> seconds(rounds);
      for (double& one : seconds) one = std::exp(drift + noise(random));
      return estimate_from(seconds, {Bound::kGpu, 0.05});
    };
    int inside = 0;
    for (int pair = 0; pair < 1000; ++pair) {
      const Estimate first = run();
      const double second = run().seconds;
      inside += first.low_seconds <= second && second <= first.high_seconds ? 1 : 0;
    }
    EXPECT_GT(inside, 850) << rounds;
    EXPECT_LT(inside, 980) << rounds;
  }
}

TEST(Estimate, FewRoundsClaimLittleUnlessSimilarCasesAgreeToo) {
  const RoundTimes one = {1};
  const RoundTimes three = {1, 1, 1};
  const RoundTimes scattered = {1, 1.1, 1.2};
  const auto width = [](const RoundTimes& rounds, const std::vector<const RoundTimes*>& similar) {
    return estimate_from(rounds, {Bound::kCpu, typical_spread(similar, Bound::kCpu)})
        .relative_width();
  };
  EXPECT_GT(width(one, {&one, &one}), 0.3);
  EXPECT_GT(width(three, {&three}), 0.1);
  EXPECT_GT(width(three, {&three, &scattered, &scattered}), 0.2);
  EXPECT_LT(width(three, {&three, &three, &three}), 0.03);
}

TEST(Estimate, OneRoundOfAPinnedCopyClaimsAtMostFifteenPercentBesideNoisyCpuCases) {
  const Cases cases = cases_of(all_families(), {.sizes = {16 * kMiB}}, [](const std::string& name) {
    return name.starts_with("transfer_h2d/host_alloc/copy/") || name.starts_with("cpu_read/") ||
           name.starts_with("transfer_h2d/pageable/copy/");
  });
  Results results(cases, {});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    results.add({index, 0}, {.round = round_taking(1, crowded())});
    if (cases[index].name.starts_with("cpu_")) results.add({index, 0}, {.round = round_taking(2)});
  }
  results.judge_again();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const bool is_pinned_copy = cases[index].name.starts_with("transfer_h2d/host_alloc/");
    EXPECT_EQ(results.at({index, 0}).estimate().relative_width() <= 0.15, is_pinned_copy)
        << cases[index].name;
  }
}

TEST(CoreFinder, LeavesTheAffinityAsItWas) {
  const std::vector<int> before = allowed_cpus();
  CoreFinder core;
  core.find_free_core();
  EXPECT_GT(core.last_loop_seconds(), 0);
  EXPECT_EQ(allowed_cpus(), before);
}

}  // namespace
}  // namespace cumem
