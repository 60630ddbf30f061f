#include <gtest/gtest.h>

#include <cmath>

#include "bench/families/workload/statement.h"
#include "bench/strategies/verify.h"
#include "bench/strategies/workload/batch_kernel.h"
#include "bench/strategies/workload/recipe.h"

namespace cumem {
namespace {

Workload stated(const std::string& text) {
  Notes notes;
  return completed(parse_workload(text, notes), false, 0);
}

std::string parts_of(const std::string& text) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : name_parts(stated(text), "")) {
    if (!value.empty()) parts.push_back(fmt::format("{}={}", key, value));
  }
  return joined(parts, ",");
}

TEST(Workload, HasOneNameHoweverItIsTyped) {
  for (const char* text :
       {"in=24MiB,kernel=2.5ms,in_flight=2,rate=30",
        " Rate = 30 fps, in-flight=2, KERNEL=2500 µs, in=24 MB, out=0, ",
        "in=25165824B,kernel=2500000ns,in_flight=2,rate=30.0,threads=1",
        "in=24M,out=0B,kernel=.0025s,in_flight=2,rate=3e1,source=any,split=no"}) {
    EXPECT_EQ(parts_of(text), "in=24MiB,out=0B,kernel=2500us,in_flight=2,rate=30") << text;
  }
}

TEST(Workload, EveryKeyOfANameReadsBack) {
  const std::string all =
      "in=1028B,out=4KiB,source=pageable,buffers=new,passes=3,kernel=1s,threads=4,in_flight=2,"
      "rate=29.97,arrivals=spread,deadline=33367us,split=yes,batches=7";
  EXPECT_EQ(parts_of(all), all);
}

TEST(Workload, FilesGetNewBuffersUnlessToldOtherwise) {
  EXPECT_TRUE(stated("in=1G,source=file").new_buffers);
  EXPECT_FALSE(stated("buffers=reused,in=1G,source=file").new_buffers);
}

TEST(WorkloadStrategies, EachSourceHasOneBaselineAndItComesFirst) {
  for (const char* source : {"any", "pageable", "file"}) {
    for (const char* buffers : {"reused", "new"}) {
      const Workload workload = stated(fmt::format("in=4,source={},buffers={}", source, buffers));
      std::vector<bool> baselines;
      for (const WorkloadStrategy& strategy : workload_strategies()) {
        if (strategy.suits(workload)) baselines.push_back(strategy.is_baseline());
      }
      EXPECT_TRUE(baselines.at(0));
      EXPECT_EQ(std::count(baselines.begin(), baselines.end(), true), 1);
    }
  }
}

TEST(WorkloadStrategies, StallExactlyWhenABatchFreesOrUnregisters) {
  for (const WorkloadStrategy& strategy : workload_strategies()) {
    const bool waits = std::ranges::any_of(recipe_of(strategy).batch, [](std::string_view call) {
      return call.starts_with("cudaFree(") || call.starts_with("cudaFreeHost") ||
             call.starts_with("destroy") ||
             call.find("cudaHostUnregister") != std::string_view::npos;
    });
    EXPECT_EQ(strategy.stalls(), waits) << strategy.name();
  }
}

// Or a program that follows the recipe would have one batch in flight, however many it states.
TEST(WorkloadRecipes, StartTheNextBatchAfterTheLaunchAndBeforeAnyCallThatWaitsForIt) {
  for (const WorkloadStrategy& strategy : workload_strategies()) {
    SCOPED_TRACE(strategy.name());
    const Calls batch = recipe_of(strategy).batch;
    const auto next = std::ranges::find(batch, calls::kStartNext);
    ASSERT_NE(next, batch.end());
    EXPECT_TRUE(std::any_of(batch.begin(), next, [](std::string_view call) {
      return call.find("launch") != std::string_view::npos;
    }));
    Calls blocking = {calls::kWait, calls::kStageOutput, calls::kBounceOutput, calls::kReadOutput};
    if (!strategy.memory().pinned) blocking.push_back(calls::kCopyOutput);
    EXPECT_EQ(std::find_first_of(batch.begin(), next, blocking.begin(), blocking.end()), next);
  }
}

bool is_close(float found, float wanted, double tolerance) {
  try {
    require_close(std::as_bytes(std::span(&found, 1)), std::as_bytes(std::span(&wanted, 1)),
                  tolerance, "");
    return true;
  } catch (const WrongResult&) {
    return false;
  }
}

TEST(Tolerance, IsRelativeAboveOneAndAbsoluteBelow) {
  EXPECT_FALSE(is_close(std::nextafter(1000.F, 0.F), 1000, 0));
  EXPECT_TRUE(is_close(1000.5, 1000, 1e-3));
  EXPECT_FALSE(is_close(1002, 1000, 1e-3));
  EXPECT_TRUE(is_close(5e-4, 0, 1e-3));
  EXPECT_FALSE(is_close(2e-3, 0, 1e-3));
}

TEST(Tolerance, NeverHidesANanOrAnInfinity) {
  EXPECT_TRUE(is_close(NAN, NAN, 0));
  EXPECT_FALSE(is_close(NAN, 1, 0.9));
  EXPECT_FALSE(is_close(1, NAN, 0.9));
  EXPECT_FALSE(is_close(1, INFINITY, 0.9));
}

}  // namespace
}  // namespace cumem
