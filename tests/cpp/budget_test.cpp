#include "bench/platform/budget.h"

#include <gtest/gtest.h>

#include "bench/strategies/memory_kind.h"

namespace cumem {
namespace {

using testing::IsSubstring;

Demand three_managed_arrays() { return memory_named("managed_global").demand(256 * kMiB) * 3; }

std::string reason(const Demand& demand, const Limits& limits) {
  return refusal(demand, limits).value_or("admitted");
}

TEST(Budget, ManagedMemoryNeverPassesHalfOfTheFreeDeviceMemory) {
  EXPECT_EQ(reason(three_managed_arrays(), {100 * kGiB, 100 * kGiB, 1536 * kMiB}), "admitted");
  EXPECT_PRED_FORMAT2(IsSubstring, "half of the GPU's free memory",
                      reason(three_managed_arrays(), {100 * kGiB, 100 * kGiB, 1535 * kMiB}));
}

TEST(Budget, EachRefusalNamesItsLimit) {
  EXPECT_EQ(reason(three_managed_arrays(), {kGiB, 512 * kMiB, 80 * kGiB}),
            "needs 768 MiB of managed memory; --cumem_managed_budget is 512 MiB");
  EXPECT_PRED_FORMAT2(IsSubstring, "--cumem_host_budget",
                      reason(three_managed_arrays(), {512 * kMiB, kGiB, 80 * kGiB}));
  EXPECT_PRED_FORMAT2(IsSubstring, "device memory",
                      reason({.device = 2 * kGiB}, {kGiB, kGiB, kGiB}));
}

TEST(Budget, OnAnIntegratedGpuDeviceMemoryCountsAsHostMemoryOnce) {
  EXPECT_EQ(reason(three_managed_arrays(), {kGiB, kGiB, 8 * kGiB, true}), "admitted");
  EXPECT_PRED_FORMAT2(IsSubstring, "--cumem_host_budget",
                      reason({.device = 2 * kGiB}, {kGiB, kGiB, 8 * kGiB, true}));
}

TEST(Budget, AHugeDemandDoesNotWrapRound) {
  const Demand huge{.host = std::size_t{1} << 62U};
  EXPECT_TRUE(refusal(huge * 4, {kGiB, kGiB, kGiB}));
  EXPECT_TRUE(refusal(huge + huge + huge + huge, {kGiB, kGiB, kGiB}));
}

}  // namespace
}  // namespace cumem
