#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "bench/families/workload/pacing.h"
#include "bench/harness/measurement.h"

namespace cumem {
namespace {

struct Costs {
  // The thread is busy for these two, and a queue that serves one batch at a time for the third.
  double start = 0;
  double release = 0;
  double served = 0;
  // By batch: how much longer start() takes.
  std::map<std::size_t, double> stalls = {};
};

// On a clock that moves only when it is told to.
class Scripted : public ThreadLanes {
 public:
  explicit Scripted(Costs costs) : costs_(std::move(costs)) {}

  double now() override { return now_; }
  void wait_until(double time) override { now_ = std::max(now_, time); }

  void start(std::size_t lane) override {
    now_ += costs_.start + costs_.stalls[started_++];
    queue_free_ = std::max(queue_free_, now_) + costs_.served;
    EXPECT_TRUE(ready_at_.emplace(lane, queue_free_).second) << "lane " << lane << " is in use";
  }
  bool is_ready(std::size_t lane) override { return ready_at_.at(lane) <= now_; }
  void finish(std::size_t lane) override { wait_until(ready_at_.at(lane)); }
  void release(std::size_t lane) override {
    now_ += costs_.release;
    ready_at_.erase(lane);
  }

 private:
  Costs costs_;
  double now_ = 0;
  double queue_free_ = 0;
  std::size_t started_ = 0;
  std::map<std::size_t, double> ready_at_;
};

SampleFigures figures_for(const Workload& workload, const Costs& costs) {
  Scripted lanes(costs);
  return figures_of({drive(lanes, pace_of(workload, 0))}, workload);
}

constexpr double kClose = 2e-5;

TEST(Pacing, AStallCountsAgainstEveryBatchThatItHoldsUp) {
  const auto figures =
      figures_for({.in_bytes = 4, .rate = 100, .batches = 6, .deadline_seconds = 0.01},
                  {.served = 0.002, .stalls = {{1, 0.025}}});
  const std::vector<double> expected = {0.002, 0.027, 0.019, 0.011, 0.003, 0.002};
  ASSERT_EQ(figures.latencies.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(figures.latencies[i], expected[i], kClose) << i;
  }
  EXPECT_EQ(figures.missed_deadlines, 3U);
  EXPECT_NEAR(figures.seconds, 0.064 / 6, kClose);
  EXPECT_NEAR(figures.batches_per_second, 100, 1e-6);
}

TEST(Pacing, AStrategyThatFallsBehindShowsInThroughputAndLatency) {
  const auto figures = figures_for({.in_bytes = 4, .rate = 100, .batches = 10}, {.served = 0.02});
  EXPECT_NEAR(figures.batches_per_second, 50, 1e-6);
  EXPECT_NEAR(figures.latencies.back(), 0.2 - 0.09, kClose);
}

TEST(Pacing, ABatchIsSeenToEndWhileTheThreadWaitsForTheNext) {
  const auto figures = figures_for({.in_bytes = 4, .in_flight = 3, .rate = 30}, {.served = 0.003});
  for (const double latency : figures.latencies) EXPECT_NEAR(latency, 0.003, kClose);
}

TEST(Pacing, ReleasingDelaysTheNextBatchAndNotItsOwn) {
  const auto figures =
      figures_for({.in_bytes = 4, .rate = 100, .batches = 2}, {.release = 0.012, .served = 0.001});
  EXPECT_NEAR(figures.latencies[0], 0.001, kClose);
  EXPECT_NEAR(figures.latencies[1], 0.004, kClose);
}

TEST(Pacing, TwoInFlightCostTheSlowerStageAndOneTheSum) {
  const Workload two{.in_bytes = 4, .in_flight = 2};
  EXPECT_NEAR(figures_for(two, {.start = 0.017, .served = 0.04}).seconds, 0.04, kClose);
  EXPECT_NEAR(figures_for(two, {.start = 0.06, .served = 0.04}).seconds, 0.06, kClose);
  EXPECT_NEAR(figures_for({.in_bytes = 4}, {.start = 0.017, .served = 0.04}).seconds, 0.057,
              kClose);
}

TEST(Pacing, ALongBatchRunsOnceAndIncludesItsRelease) {
  const auto figures = figures_for({.in_bytes = 4}, {.start = 2, .release = 0.5});
  EXPECT_EQ(figures.latencies, std::vector{2.0});
  EXPECT_EQ(figures.seconds, 2.5);
}

TEST(Pacing, ThreadsThatFinishInBunchesGiveTheirJointRate) {
  const ThreadTimes one = {{0, 5, 5}, {5, 6, 6}, {6, 7, 7}};
  EXPECT_EQ(figures_of({one, one, one, one}, {.threads = 4}).seconds, 0.25);
}

TEST(Pacing, ArrivalsComeTogetherUnlessSpread) {
  Workload cameras{.in_bytes = 4, .threads = 4, .rate = 25};
  EXPECT_EQ(pace_of(cameras, 3).first_arrival, 0);
  cameras.spread_arrivals = true;
  EXPECT_DOUBLE_EQ(pace_of(cameras, 3).first_arrival, 0.03);
  EXPECT_EQ(pace_of(cameras, 3).period, 0.04);
}

TEST(Pacing, AnImpossibleRateDoesNotMakeAnEndlessSample) {
  EXPECT_EQ(pace_of({.in_bytes = std::size_t{1} << 30, .rate = 1e6}, 0).least_batches, 3U);
}

TEST(Pacing, ASlowRateIsShortenedOnlyWhereBatchesStillCannotMeet) {
  EXPECT_EQ(pace_of({.in_bytes = 4, .rate = 1}, 0).period, 1);
  EXPECT_LT(pace_of({.in_bytes = 4, .rate = 0.01}, 0).period, 1);
  EXPECT_EQ(pace_of({.in_bytes = 4, .kernel_seconds = 3, .rate = 0.5}, 0).period, 2);
}

Counters counters_after(int rounds) {
  Measurement measurement(std::nullopt, Bound::kCpu);
  for (int round = 0; round < rounds; ++round) {
    Samples samples{.seconds = {1}, .parts = {{}}, .on_free_core = {0}};
    for (int batch = 1; batch <= 25; ++batch) samples.latencies.push_back(25 * round + batch);
    measurement.add(round_of(samples), {});
  }
  return measurement.row({}).counters;
}

TEST(Latencies, ArePooledOverRoundsAndGiveAP99FromAHundredUp) {
  const Counters few = counters_after(3);
  EXPECT_EQ(few.at("batches"), 75);
  EXPECT_EQ(few.at("latency_max_seconds"), 75);
  EXPECT_FALSE(few.contains("latency_p99_seconds"));
  const Counters enough = counters_after(4);
  EXPECT_EQ(enough.at("latency_p50_seconds"), 50);
  EXPECT_EQ(enough.at("latency_p99_seconds"), 99);
}

}  // namespace
}  // namespace cumem
