#include "bench/harness/output/ranking.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "bench/platform/size.h"

namespace cumem {
namespace {

class RankingTest : public testing::Test {
 protected:
  // One repetition for each rate, with an interval of 5% either way.
  void add(const std::string& strategy, std::size_t bytes, const std::vector<double>& rates,
           double bytes_to_device = 1) {
    cases_.push_back({.family = &family_,
                      .strategy_name = strategy,
                      .conditions = "/size:" + format_size(bytes)});
    cases_.back().point.set("size", bytes);
    Rows& rows = rows_.emplace_back();
    for (const double rate : rates) {
      rows.push_back({.real_seconds = 1 / rate,
                      .counters = {{"bytes_per_second", rate * 1e9},
                                   {"low_seconds", 1 / rate / 1.05},
                                   {"high_seconds", 1 / rate / 0.95},
                                   {"bytes_to_device", bytes_to_device}}});
    }
  }
  [[nodiscard]] std::string text() const { return rank_strategies(cases_, rows_); }
  void widen_last() { rows_.back()[0].counters["low_seconds"] /= 10; }
  void add_blocks(const std::string& strategy, int count, double rate) {
    add(strategy, 0, {rate}, count);
    cases_.back().conditions = fmt::format("/count:{}", count);
    cases_.back().point = {};
  }

 private:
  Family family_{.name = "add", .topic = Topic::kKernels};
  Cases cases_;
  std::vector<Rows> rows_;
};

TEST_F(RankingTest, OrdersTheLargestSizeByMedianAndLeavesResidentDataOut) {
  add("a/copy", 4 * kKiB, {900});
  add("a/copy", kMiB, {8, 10, 12});
  add("b/copy", kMiB, {20});
  add("device/resident", kMiB, {4000}, 0);
  EXPECT_TRUE(
      text().starts_with("\nadd/size:1MiB\n"
                         "    b/copy                          20.0 GB/s  (19.0 to 21.0)\n"
                         "    a/copy                          10.0 GB/s  (8.00 to 12.0)\n\n"))
      << text();
}

TEST_F(RankingTest, CasesWithoutASizeAreRankedWhereTheyMoveMost) {
  add_blocks("loop", 16, 2);
  add_blocks("kernel", 16, 1);
  add_blocks("loop", 4096, 3);
  add_blocks("kernel", 4096, 40);
  EXPECT_TRUE(text().starts_with("\nadd/count:4096\n    kernel ")) << text();
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "count:16", text());
}

TEST_F(RankingTest, ALongListKeepsTheFastestFiveAndTheSlowest) {
  for (int rate = 1; rate <= 8; ++rate) add(fmt::format("s{}", rate), kMiB, {10.0 * rate});
  for (const char* shown : {" s8 ", " s4 ", "(2 more)", " s1 "}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, shown, text());
  }
  for (const char* hidden : {" s3 ", " s2 "}) {
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, hidden, text());
  }
}

TEST_F(RankingTest, NoiseLiftsNoCaseAboveAFasterOne) {
  add("steady", kMiB, {54});
  add("noisy", kMiB, {50});
  widen_last();
  EXPECT_LT(text().find("steady"), text().find("noisy"));
}

}  // namespace
}  // namespace cumem
