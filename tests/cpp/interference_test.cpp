#include <gtest/gtest.h>

#include <set>

#include "bench/families/interference/call_times.h"
#include "bench/families/interference/overlapped.h"
#include "bench/harness/cases.h"
#include "bench/platform/affinity.h"
#include "bench/platform/hugetlb.h"
#include "bench/platform/link_grid.h"

namespace cumem {
namespace {

TEST(CallTimes, OneLongStallHidesFromTheQuantilesButNotFromTheTimeInLongCalls) {
  CallTimes times;
  for (int i = 0; i < 980; ++i) times.add(10e-6);
  for (int i = 0; i < 19; ++i) times.add(50e-6);
  times.add(0.3);
  EXPECT_EQ(times.calls(), 1000);
  EXPECT_NEAR(times.quantile(0.5), 10e-6, 1e-12);
  EXPECT_NEAR(times.quantile(0.99), 50e-6, 1e-12);
  EXPECT_EQ(times.longest(), 0.3);
  EXPECT_NEAR(times.seconds_in_calls_over(20e-6), 0.30095, 1e-9);
}

TEST(CallTimes, QuantilesAreWithinTwoPercent) {
  CallTimes times;
  for (int i = 1; i <= 10'000; ++i) times.add(i * 1e-6);
  EXPECT_NEAR(times.quantile(0.5), 5000e-6, 100e-6);
  EXPECT_NEAR(times.quantile(0.99), 9900e-6, 198e-6);
}

TEST(CallTimes, NoTimeIsOutOfRange) {
  CallTimes times;
  times.add(0);
  times.add(1e6);
  EXPECT_EQ(times.quantile(0.5), 0);
  EXPECT_EQ(times.quantile(1), 1e6);
}

TEST(Overlapped, AMissIsTriedAgainAndTheThirdSkipsTheCase) {
  int attempts = 0;
  until_overlapped([&] { return ++attempts < 3 ? Miss("late") : Miss(); });
  EXPECT_EQ(attempts, 3);
  attempts = 0;
  EXPECT_THROW(until_overlapped([&] { return ++attempts < 4 ? Miss("late") : Miss(); }),
               Unsupported);
}

TEST(LinkGrid, EveryRateOfOneLinkGivesOneGridAndFasterLinksGetMore) {
  const int gen5 = blocks_to_fill(55e9, 132);
  for (const double rate : {3e9, 25e9, 40e9, 63e9}) EXPECT_EQ(blocks_to_fill(rate, 132), gen5);
  EXPECT_LT(gen5, 132 / 2);
  EXPECT_EQ(blocks_to_fill(110e9, 132), 2 * gen5);
  EXPECT_EQ(blocks_to_fill(600e9, 132), 132);
  EXPECT_EQ(blocks_to_fill(55e9, 8), 8);
  EXPECT_EQ(blocks_to_fill(std::numeric_limits<double>::infinity(), 132), 132);
}

TEST(Affinity, AThreadGetsItsCpusBack) {
  const std::vector<int> before = allowed_cpus();
  {
    const OnCpus stays({before.back()});
    EXPECT_EQ(allowed_cpus(), std::vector{before.back()});
  }
  EXPECT_EQ(allowed_cpus(), before);
}

// The bytes to map, or the reason to skip.
std::string from_pool(std::size_t bytes, std::string_view meminfo) {
  const File file = File::shared_memory(meminfo.size());
  file.write(std::as_bytes(std::span(meminfo)), 0);
  try {
    return std::to_string(hugetlb_bytes_for(bytes, file.path()));
  } catch (const Unsupported& lack) {
    return lack.what();
  }
}

TEST(Hugetlb, OnlyPagesThatAreReservedAndPromisedToNobodyCount) {
  constexpr std::string_view kPool =
      "HugePages_Total:      10\nHugePages_Free:        6\nHugePages_Rsvd:        2\n"
      "HugePages_Surp:        0\nHugepagesize:       2048 kB\n";
  EXPECT_EQ(from_pool(4, kPool), std::to_string(2 * kMiB));
  EXPECT_EQ(from_pool(8 * kMiB, kPool), std::to_string(8 * kMiB));
  EXPECT_EQ(from_pool(8 * kMiB + 4, kPool),
            "an array needs 5 hugetlbfs pages of 2MiB, and 4 are left");
  EXPECT_EQ(from_pool(kMiB, "HugePages_Total: 1\nHugePages_Free: 1\nHugepagesize: 1048576 kB\n"),
            std::to_string(kGiB));
  for (const char* none : {"HugePages_Total: 0\nHugepagesize: 2048 kB\n", "MemTotal: 9000 kB\n"}) {
    EXPECT_EQ(from_pool(4, none), "no hugetlbfs pages are reserved (vm.nr_hugepages is 0)");
  }
}

TEST(Bystander, TheDearDefaultSizeIsForOneQuestionAndAnAskedSizeForAll) {
  const auto names_with = [](const Settings& settings) {
    const Names names = listing_of(all_families(), settings).names;
    return std::set(names.begin(), names.end());
  };
  const std::string expensive = "bystander/host_alloc/act:free/from:process/call:malloc/size:1GiB";
  EXPECT_TRUE(
      names_with({}).contains("bystander/host_alloc/act:pin/from:thread/call:launch/size:1GiB"));
  EXPECT_FALSE(names_with({}).contains(expensive));
  EXPECT_TRUE(names_with({.sizes = {kGiB}}).contains(expensive));
}

}  // namespace
}  // namespace cumem
