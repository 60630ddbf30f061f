#include "memory/cold_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

TEST(ColdCopy, CopiesAnyLengthAtAnyAlignmentAndNothingElse) {
  std::vector<std::byte> source(64 * kKiB);
  write_pattern(0, source, 0);
  for (const std::size_t start : {0, 1, 16, 32, 48, 63}) {
    for (const std::size_t bytes : {0, 1, 63, 4095, 4096, 4160, 8192, 40'001}) {
      std::vector<std::byte> wanted(source.size(), std::byte{0xFF});
      std::vector<std::byte> found = wanted;
      std::copy_n(&source[3], bytes, &wanted[start]);
      cold_copy(&found[start], &source[3], bytes);
      EXPECT_TRUE(found == wanted) << bytes << " bytes at " << start;
    }
  }
}

}  // namespace
}  // namespace cumem
