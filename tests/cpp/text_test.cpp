#include "bench/platform/text.h"

#include <gtest/gtest.h>

namespace cumem {
namespace {

TEST(Text, RatesAreDecimalAndSizesBinary) {
  EXPECT_EQ(format_rate(53.25e9 + 1), "53.3 GB/s");
  EXPECT_EQ(format_rate(4360e9), "4360 GB/s");
  EXPECT_EQ(format_bytes(1536 * 1024), "1.50 MiB");
  EXPECT_EQ(format_seconds(1.25e-5), "12.5 us");
}

TEST(Text, PrintableKeepsUtf8AndNoControlCharacter) {
  EXPECT_EQ(printable("d\xC3\xA9j\xC3\xA0 \xF0\x9F\x99\x82"),
            "d\xC3\xA9j\xC3\xA0 \xF0\x9F\x99\x82");
  EXPECT_EQ(printable("a\nb\x1B"), "a?b?");
}

TEST(Text, SplitKeepsEmptyParts) {
  EXPECT_EQ(split(",a,", ','), (std::vector<std::string>{"", "a", ""}));
}

}  // namespace
}  // namespace cumem
