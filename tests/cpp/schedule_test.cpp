#include "bench/harness/schedule.h"

#include <gtest/gtest.h>

#include <set>

namespace cumem {
namespace {

using Pass = std::vector<std::size_t>;

// Case i is in group i / 4, and neighbours in pairs share their memory. Group 10 is GPU-bound.
class ScheduleTest : public testing::Test {
 protected:
  static constexpr std::size_t kCases = 400;
  using Machine = std::function<Round(std::size_t index, int round)>;

  ScheduleTest() {
    for (std::size_t i = 0; i < kCases; ++i) {
      cases_.push_back({.runs_last = i == 1,
                        .group = std::to_string(i / 4),
                        .memory_key = std::to_string(i / 2),
                        .pool = std::to_string(i / 4),
                        .bound = i / 4 == 10 ? Bound::kGpu : Bound::kCpu});
    }
  }

  static Round steady(std::size_t /*index*/, int /*round*/) {
    return {.samples = 1, .seconds = 1e-3, .wall_seconds = 1e-3};
  }

  std::vector<Pass> run(const RoundPlan& plan, const Machine& machine = steady) {
    Results results(cases_, plan);
    Schedule schedule(results, plan, 1);
    std::vector<Pass> passes;
    for (auto tasks = schedule.next_pass(); !tasks.empty(); tasks = schedule.next_pass()) {
      Pass& pass = passes.emplace_back();
      for (const Task& task : tasks) {
        pass.push_back(task.slot.case_index);
        results.add(task.slot, {.round = machine(task.slot.case_index, task.sampling.round)});
      }
      results.judge_again();
    }
    return passes;
  }

  static std::vector<std::size_t> passes_with(std::size_t index, const std::vector<Pass>& passes) {
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < passes.size(); ++number) {
      if (std::ranges::count(passes[number], index) > 0) numbers.push_back(number);
    }
    return numbers;
  }

 private:
  Cases cases_;
};

TEST_F(ScheduleTest, EachPassHasAnotherOrderThatKeepsGroupsTogether) {
  const std::vector<Pass> passes = run({.rounds = 4});
  ASSERT_EQ(passes.size(), 4);
  EXPECT_EQ(std::set(passes.begin(), passes.end()).size(), 4);
  for (Pass pass : passes) {
    EXPECT_EQ(std::set(pass.begin(), pass.end()).size(), kCases);
    EXPECT_EQ(pass.back(), 1);
    std::erase_if(pass, [](std::size_t index) { return index < 4; });
    for (std::size_t at = 0; at < pass.size(); ++at) {
      EXPECT_EQ(pass[at] / 4, pass[at - at % 4] / 4);
      EXPECT_EQ(pass[at] / 2, pass[at - at % 2] / 2);
    }
  }
}

TEST_F(ScheduleTest, FurtherRoundsGoToCasesThatAreCheapAndHaveNotConverged) {
  const std::vector<Pass> passes = run({}, [](std::size_t index, int round) {
    const double seconds = index >= 100 && round % 2 == 1 ? 2e-3 : 1e-3;
    return Round{.samples = 1, .seconds = seconds, .wall_seconds = index >= 200 ? 0.1 : 1e-3};
  });
  EXPECT_EQ(passes[0].size(), kCases);
  EXPECT_EQ(passes_with(50, passes).size(), 5);
  EXPECT_EQ(passes_with(150, passes).size(), 12);
  for (std::size_t expensive = 200; expensive < kCases; ++expensive) {
    const std::vector<std::size_t> numbers = passes_with(expensive, passes);
    ASSERT_EQ(numbers.size(), 3);
    EXPECT_GE(numbers[2] - numbers[1], 5);
  }
}

TEST_F(ScheduleTest, ADisturbedRoundIsTakenAgainButNotForEver) {
  const std::vector<Pass> passes = run({.rounds = 3}, [](std::size_t index, int round) {
    Round one = steady(index, round);
    if (index == 8 || (index == 9 && round == 1)) one.conditions.queued_share = 0.5;
    return one;
  });
  EXPECT_EQ(passes_with(8, passes).size(), 5);
  EXPECT_EQ(passes_with(9, passes).size(), 4);
  EXPECT_EQ(passes_with(10, passes).size(), 3);
}

TEST_F(ScheduleTest, ExpensiveCasesAreTakenAgainOnlyWhereDisturbanceIsRare) {
  for (const std::size_t disturbed_cases : {std::size_t{10}, kCases}) {
    const std::vector<Pass> passes = run({}, [&](std::size_t index, int /*round*/) {
      return Round{.samples = 1,
                   .seconds = 0.05,
                   .wall_seconds = 0.1,
                   .conditions = {.queued_share = index < disturbed_cases ? 0.5 : 0}};
    });
    const std::vector<std::size_t> numbers = passes_with(5, passes);
    ASSERT_EQ(numbers.size(), disturbed_cases == kCases ? 3 : 5);
    EXPECT_GE(numbers.back(), 5);
  }
}

TEST_F(ScheduleTest, OnASlowHostTheMostExpensiveCasesGiveUpARoundSoThatTheRunFits) {
  // Three rounds of each would take 285 s, and the retakes of the first 20 another 80.
  const auto wall_seconds = [](std::size_t index) {
    return (index < 20 ? 2 : 0) + (index < 200 ? 0.25 : 0.025);
  };
  const auto machine = [&](std::size_t index, int /*round*/) {
    return Round{.samples = 1,
                 .seconds = 0.01,
                 .wall_seconds = wall_seconds(index),
                 .conditions = {.queued_share = index < 20 ? 0.5 : 0}};
  };
  const std::vector<Pass> passes = run({}, machine);
  double seconds = 0;
  for (std::size_t index = 0; index < kCases; ++index) {
    const std::size_t rounds = passes_with(index, passes).size();
    EXPECT_GE(rounds, index < 200 && index / 4 != 10 ? 2 : 3);
    seconds += static_cast<double>(rounds) * wall_seconds(index);
  }
  EXPECT_GT(seconds, 210);
  EXPECT_LE(seconds, 245);

  // Whoever asks for more gets it.
  EXPECT_EQ(passes_with(5, run({.rounds = 3}, machine)).size(), 5);
  EXPECT_EQ(passes_with(5, run({.min_seconds = 0.1}, machine)).size(), 5);
}

TEST_F(ScheduleTest, WithinABudgetEveryCaseGetsARoundBeforeAnyGetsAnother) {
  const std::vector<Pass> passes = run({.budget_seconds = 60, .repetitions = 2});
  ASSERT_EQ(passes.size(), 5);
  for (const Pass& pass : passes) EXPECT_EQ(pass.size(), 2 * kCases);
}

TEST_F(ScheduleTest, UnderABudgetAnExpensiveCaseThatIsFarBehindGetsNoMoreRounds) {
  const auto passes = run({.budget_seconds = 20}, [](std::size_t index, int round) -> Round {
    // Case 2 is expensive and slow, 3 is expensive and fast, and 6 is cheap and slow.
    Round one = steady(index, round);
    if (index == 2 || index == 6) one.seconds *= 3;
    if (index == 2 || index == 3) one.wall_seconds = 5;
    return one;
  });
  EXPECT_EQ(passes_with(2, passes).size(), 1);
  EXPECT_GT(passes_with(3, passes).size(), 2);
  EXPECT_GT(passes_with(6, passes).size(), 2);
}

}  // namespace
}  // namespace cumem
