#include "memory/ring_tuner.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace cumem {
namespace {

constexpr RingShape kLimits{14, 6, 8 * kMiB, 256 * kKiB};
constexpr double kLink = 55e9;

using ThreadRate = std::function<double(const RingTuner&)>;

void run_on_host(RingTuner& tuner, const ThreadRate& thread_rate,
                 int stretches = RingTuner::kStretchesToSettle) {
  for (int stretch = 0; stretch < stretches; ++stretch) {
    const double thread = thread_rate(tuner);
    tuner.observe({std::min(kLink, thread * tuner.threads()), kLink, thread});
  }
}

ThreadRate steady(double rate) {
  return [rate](const RingTuner& /*any*/) { return rate; };
}

TEST(RingTuner, TakesTheFewestThreadsThatFillTheLinkAndFollowsTheHost) {
  RingTuner tuner(kLimits);
  EXPECT_EQ(tuner.threads(), 14);
  run_on_host(tuner, steady(10e9));
  EXPECT_EQ(tuner.threads(), 7);
  run_on_host(tuner, steady(5e9));
  EXPECT_EQ(tuner.threads(), 13);
  run_on_host(tuner, steady(100e9));
  EXPECT_EQ(tuner.threads(), 1);
  EXPECT_EQ(tuner.filling_stores(), Stores::kCached);
  EXPECT_EQ(tuner.chunk_bytes(), kLimits.chunk_bytes);
}

TEST(RingTuner, FindsTheStoresAndChunksThatSlowThreadsDoBestWith) {
  for (const Stores best_stores : {Stores::kCached, Stores::kStreaming}) {
    for (const std::size_t best_chunk : {4 * kMiB, 8 * kMiB}) {
      RingTuner tuner(kLimits);
      run_on_host(tuner, [&](const RingTuner& now) {
        return 1.3e9 * (now.filling_stores() == best_stores ? 1.3 : 1) *
               (now.chunk_bytes() == best_chunk ? 1.2 : 1);
      });
      EXPECT_EQ(tuner.threads(), 14);
      EXPECT_EQ(tuner.filling_stores(), best_stores);
      EXPECT_EQ(tuner.chunk_bytes(), best_chunk);
    }
  }
}

TEST(RingTuner, KeepsItsThreadsWhereFewerWouldSlowTheLinkToo) {
  RingTuner tuner(kLimits);
  for (int stretch = 0; stretch < 100; ++stretch) {
    const double rate = 2e9 * tuner.threads();
    tuner.observe({rate, rate, 2.4e9});
  }
  EXPECT_EQ(tuner.threads(), 13);
}

TEST(RingTuner, TriesAgainOnceInAWhile) {
  RingTuner tuner(kLimits);
  run_on_host(tuner, steady(1e9));
  run_on_host(
      tuner,
      [](const RingTuner& now) { return now.filling_stores() == Stores::kStreaming ? 2e9 : 1e9; },
      1500);
  EXPECT_EQ(tuner.filling_stores(), Stores::kStreaming);
}

TEST(RingTuner, DoesNotChangeForASmallGain) {
  RingTuner tuner(kLimits);
  run_on_host(tuner, [](const RingTuner& now) {
    return now.filling_stores() == Stores::kStreaming ? 1.03e9 : 1e9;
  });
  EXPECT_EQ(tuner.filling_stores(), Stores::kCached);
}

TEST(RingTuner, RecoversFromOneStalledStretch) {
  RingTuner tuner(kLimits);
  run_on_host(tuner, steady(10e9));
  run_on_host(tuner, steady(1e6), 1);
  run_on_host(tuner, steady(10e9), 6);
  EXPECT_EQ(tuner.threads(), 7);
}

}  // namespace
}  // namespace cumem
