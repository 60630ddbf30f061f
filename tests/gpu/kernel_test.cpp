#include "bench/families/sampling.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"
#include "tests/gpu/gpu_test.h"

namespace cumem {
namespace {

class KernelTest : public GpuTest, public testing::WithParamInterface<std::size_t> {
 protected:
  static const Kernel& kernel() { return kernel_table()[GetParam()]; }

  static float reference(float input, std::uint64_t position) {
    float value = 0;
    kernel().reference(&input, &input, position, {&value, 1});
    return value;
  }

  void run(const Strategy& strategy, const Arrays& arrays) const {
    poison(*arrays.output);
    KernelRun route(machine(), strategy.route, {kernel(), arrays});
    route.poison();
    route.reset();
    route.run();
  }

  void verify(const Arrays& arrays) const {
    verify_output(kernel(), *arrays.output, arrays.bytes, machine().team());
  }

  void expect_right(const Strategy& strategy, std::size_t elements) const {
    SCOPED_TRACE(strategy.name + " " + std::to_string(elements));
    const Arrays arrays = arrays_for(machine(), kernel(), strategy, elements * sizeof(float));
    run(strategy, arrays);
    EXPECT_NO_THROW(verify(arrays));
  }
};

TEST_P(KernelTest, IsRightAtAwkwardLengths) {
  for (const Strategy& strategy :
       {strategy_named("device/resident"), strategy_named("host_alloc/zero_copy")}) {
    for (const std::size_t elements : {1, 2, 3, 4, 5, 7, 1023, 1025, 4097, 1'000'003}) {
      expect_right(strategy, elements);
    }
  }
}

TEST_P(KernelTest, IsRightOnEveryStrategy) {
  for (const Strategy& strategy : all_strategies()) {
    if (machine().gpu().info().lacks(strategy.needs)) continue;
    for (const std::size_t elements : {1, 900'001}) {
      try {
        expect_right(strategy, elements);
      } catch (const Unsupported& lack) {
        std::cout << strategy.memory.name << " left out: " << lack.what() << '\n';
      }
    }
  }
}

// The inputs are ones but for the last few, since hashing and checking 8 GiB takes long.
TEST_P(KernelTest, IsRightBeyondTwoToThe31Elements) {
  constexpr std::size_t kElements = (std::size_t{1} << 31U) + 1029;
  constexpr std::size_t kBytes = kElements * sizeof(float);
  constexpr std::size_t kTail = 4096;
  if (free_device_bytes() < 3 * kBytes) GTEST_SKIP() << "needs 24 GiB of device memory";
  const Gpu& gpu = machine().gpu();
  const Stream& stream = gpu.stream();
  const DeviceMemory input = allocate_device(kBytes);
  const DeviceMemory output = allocate_device(kBytes);

  const std::vector<float> ones(kTail, 1);
  stream.copy_to_device(input.get(), ones.data(), kTail * sizeof(float));
  for (std::size_t done = kTail * sizeof(float); done < kBytes; done *= 2) {
    CUMEM_CUDA(cudaMemcpyAsync, input.get() + done, input.get(), std::min(done, kBytes - done),
               cudaMemcpyDeviceToDevice, stream.get());
  }
  std::vector<float> tail(kTail);
  write_pattern(0, std::as_writable_bytes(std::span(tail)), 0);
  const std::size_t tail_offset = kBytes - kTail * sizeof(float);
  stream.copy_to_device(input.get() + tail_offset, tail.data(), kTail * sizeof(float));
  stream.fill(output.get(), 0xFF, kBytes);

  const auto* values = reinterpret_cast<const float*>(input.get());
  ASSERT_EQ(kernel().launch({values, values, output.get(), kElements, 0, kElements, gpu.reduction(),
                             kernels::Reach::kDevice, gpu.info().multiprocessors, stream.get()}),
            cudaSuccess);

  std::vector<float> wanted(kTail);
  double wanted_sum = static_cast<double>(kElements - kTail) * reference(1, 0);
  for (std::size_t i = 0; i < kTail; ++i) {
    wanted[i] = reference(tail[i], kElements - kTail + i);
    wanted_sum += wanted[i];
  }
  std::vector<float> found(kTail);
  double found_sum = 0;
  stream.copy_to_host(found.data(), output.get() + tail_offset, kTail * sizeof(float));
  stream.copy_to_host(&found_sum, output.get(), sizeof found_sum);
  stream.synchronize();
  if (kernel().output == Output::kSum) {
    EXPECT_EQ(found_sum, wanted_sum);
  } else {
    EXPECT_EQ(found, wanted);
  }
}

TEST_P(KernelTest, OneDamagedElementIsCaught) {
  constexpr std::size_t kElements = 3'000'001;
  const Strategy& strategy = strategy_named("host_alloc/zero_copy");
  const Arrays arrays = arrays_for(machine(), kernel(), strategy, kElements * sizeof(float));
  for (const std::size_t position : {std::size_t{0}, kElements / 2, kElements - 1}) {
    for (const Buffer* input : arrays.inputs) {
      float& element = view_as<float>(input->host())[position];
      element += 1;
      run(strategy, arrays);
      EXPECT_THROW(verify(arrays), WrongResult);
      element -= 1;
    }
    run(strategy, arrays);
    EXPECT_NO_THROW(verify(arrays));
    const std::span<float> output = view_as<float>(arrays.output->host());
    output[position % output.size()] = -1;
    EXPECT_THROW(verify(arrays), WrongResult);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, KernelTest, testing::Range<std::size_t>(0, kernel_table().size()),
                         [](const auto& index) {
                           return std::string(kernel_table()[index.param].name);
                         });

}  // namespace
}  // namespace cumem
