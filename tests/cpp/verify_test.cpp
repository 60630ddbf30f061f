#include "bench/strategies/verify.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "bench/strategies/arrays.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

class VerifyTest : public testing::Test {
 protected:
  static constexpr std::size_t kBytes = 5 * kMiB + 4;

  std::unique_ptr<Buffer> array(unsigned seed, std::size_t bytes = kBytes) {
    return loaded(memory_named("pageable"), spec_for(machine_, bytes, seed));
  }

  // What a correct GPU would leave, given these inputs.
  std::unique_ptr<Buffer> compute(const Kernel& kernel, const Buffer& a, const Buffer& b) {
    auto output = array(0, kernel.output_bytes(kBytes));
    double sum = 0;
    for (std::size_t i = 0; i < kBytes / sizeof(float); ++i) {
      float value = 0;
      kernel.reference(&view_as<float>(a.host())[i], &view_as<float>(b.host())[i], i, {&value, 1});
      if (kernel.output == Output::kArray) view_as<float>(output->host())[i] = value;
      sum += value;
    }
    if (kernel.output == Output::kSum) std::memcpy(output->host().data(), &sum, sizeof sum);
    return output;
  }

  void verify(const Kernel& kernel, const Buffer& output) {
    verify_output(kernel, output, kBytes, machine_.team());
  }

 private:
  Machine machine_{{}, nullptr, 0};
};

TEST_F(VerifyTest, InputsAreSmallWholeNumbersAndNeverZero) {
  const auto input = array(0);
  const std::span<float> values = view_as<float>(input->host());
  EXPECT_EQ(std::ranges::min(values), 1);
  EXPECT_EQ(std::ranges::max(values), 64);
  EXPECT_TRUE(std::ranges::all_of(
      values, [](float value) { return value == static_cast<float>(static_cast<int>(value)); }));
}

TEST_F(VerifyTest, AcceptsTheRightOutputAndRejectsPoison) {
  for (const Kernel& kernel : kernel_table()) {
    const auto output = compute(kernel, *array(0), *array(1));
    EXPECT_NO_THROW(verify(kernel, *output)) << kernel.name;
    poison(*output);
    EXPECT_THROW(verify(kernel, *output), WrongResult) << kernel.name;
  }
}

TEST_F(VerifyTest, CatchesOneWrongElementAndOneChunkInAnothersPlace) {
  const auto damaged = array(0);
  view_as<float>(damaged->host()).back() += 1;
  const auto misplaced = array(0);
  std::memcpy(&misplaced->host()[kMiB], &misplaced->host()[2 * kMiB], 256 * kKiB);
  for (const Buffer* input : {damaged.get(), misplaced.get()}) {
    EXPECT_THROW(verify_contents(*input, pattern(0)), WrongResult);
    EXPECT_NE(checksum(input->host()), checksum(array(0)->host()));
    for (const Kernel& kernel : kernel_table()) {
      if (kernel.inputs == 0) continue;
      EXPECT_THROW(verify(kernel, *compute(kernel, *input, *array(1))), WrongResult) << kernel.name;
    }
  }
}

}  // namespace
}  // namespace cumem
