#include "bench/platform/size.h"

#include <gtest/gtest.h>

#include <random>

#include "memory/bytes.h"

namespace cumem {
namespace {

std::size_t bytes_in(std::string_view text) {
  Notes notes;
  return parse_size(text, 1, notes);
}

TEST(Size, IsBinaryHoweverItIsTyped) {
  for (const char* text : {"4096", "4096B", "4k", "4K", "4kb", "4 KiB", " 4Ki ", "4.0k", "4.k"}) {
    EXPECT_EQ(bytes_in(text), 4096) << text;
  }
  EXPECT_EQ(bytes_in("1gb"), kGiB);
  EXPECT_EQ(bytes_in("1.5GiB"), 1536 * kMiB);
  EXPECT_EQ(bytes_in(".5M"), 512 * kKiB);
  EXPECT_EQ(bytes_in("9223372036854775807"), (std::size_t{1} << 63U) - 1);
}

TEST(Size, NamesTheCauseOfARefusal) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"0", "zero"},
      {"0.0k", "zero"},
      {"-4k", "negative"},
      {"", "not a number"},
      {"k", "not a number"},
      {"1.2.3", "not a number"},
      {"4x", "unknown unit"},
      {"1e99", "too large"},
      {"1.5", "whole"},
      {"9223372036854775808", "too large"},
      {"8388608T", "too large"},
      {std::string(60, '9'), "too large"}};
  for (const auto& [text, cause] : refusals) {
    try {
      bytes_in(text);
      ADD_FAILURE() << text << " was accepted";
    } catch (const std::invalid_argument& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

TEST(Size, IsNamedInTheLargestWholeUnit) {
  EXPECT_EQ(format_size(1536 * kKiB), "1536KiB");
  EXPECT_EQ(format_size(kGiB), "1GiB");
  EXPECT_EQ(format_size(1028), "1028B");
}

TEST(Size, SurvivesItsOwnName) {
  std::mt19937_64 random(7);
  for (int round = 0; round < 5000; ++round) {
    const std::size_t bytes = (1 + random() % 100'000) << (random() % 46);
    ASSERT_EQ(bytes_in(format_size(bytes)), bytes);
  }
}

}  // namespace
}  // namespace cumem
