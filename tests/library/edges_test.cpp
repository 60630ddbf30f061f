// Wherever cudaMemcpyAsync is right, the library is too; and it refuses the rest before it moves
// any.
#include <cuda.h>

#include <future>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "tests/gpu/gpu_test.h"
#include "tests/library/guarded_bytes.h"
#include "tests/library/injected_calls.h"
#include "tests/library/own_context.h"

namespace cumem {
namespace {

constexpr std::size_t kBytes = 6 * kMiB;

class Edges : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    stream_.emplace();
    source_ = allocate_device(kBytes);
    stream().copy_to_device(source(), data.data(), kBytes);
    stream().synchronize();
  }
  void TearDown() override {
    injected::denied_attribute = injected::granted_attribute = cudaDevAttrMax;
  }

  [[nodiscard]] const Stream& stream() const { return *stream_; }
  // Device memory that holds `data`.
  [[nodiscard]] std::byte* source() const { return source_.get(); }

  void expect_copies_right(cudaStream_t on) {
    const DeviceBytes device(kBytes, 0, stream());
    stream().synchronize();
    const HostBytes back(kBytes);
    copier.to_device(device.data(), data.data(), kBytes, on);
    copier.to_host(back.data(), device.data(), kBytes, on);
    EXPECT_TRUE(same(back.bytes(), data.bytes()));
    EXPECT_TRUE(device.has(data.bytes()));
  }

  const HostBytes data = random_bytes(kBytes, 1);
  Copier copier;

 private:
  std::optional<Stream> stream_;
  DeviceMemory source_;
};

TEST_F(Edges, ASourceThatEarlierWorkWritesIsReadInStreamOrderAndIsFreeOnReturn) {
  const PinnedBuffer pinned(kBytes);
  const PinnedBuffer in_steps(kBytes, {.step_bytes = kMiB});
  const ManagedMemory managed = allocate_managed(kBytes, cudaMemAttachGlobal);
  for (std::byte* host : {pinned.data(), in_steps.data(), managed.get()}) {
    for (const bool as_blocks : {false, true}) {
      const DeviceBytes device(kBytes, 0, stream());
      keep_busy(stream(), 0.05);
      copier.to_host({{host, source(), kBytes}}, HostMemory::kPinned, stream().get());
      if (as_blocks) {
        copier.to_device(
            {{device.data(), data.data(), 100}, {device.data() + 100, host + 100, kBytes - 100}},
            HostMemory::kOrdinary, stream().get());
      } else {
        copier.to_device(device.data(), host, kBytes, stream().get());
      }
      std::memset(host, 0, kBytes);
      EXPECT_TRUE(device.has(data.bytes()));
    }
  }
}

TEST_F(Edges, ThePerThreadStreamComesAfterTheLegacyOne) {
  const PinnedBuffer pinned(kBytes);
  const DeviceBytes device(kBytes, 0, stream());
  stream().synchronize();
  CUMEM_CUDA(kernels::spin, 0.05, nullptr, cudaStreamLegacy);
  pinned.to_host(0, source(), kBytes, cudaStreamLegacy);
  copier.to_device({{device.data(), pinned.data(), kBytes}}, HostMemory::kOrdinary,
                   cudaStreamPerThread);
  CUMEM_CUDA(cudaStreamSynchronize, cudaStreamPerThread);
  EXPECT_TRUE(device.has(data.bytes()));
}

TEST_F(Edges, AThreadWithNoContextReleasesPinnedMemory) {
  PinnedBuffer pinned(kBytes);
  const std::byte* address = pinned.data();
  expect_copies_right(stream().get());
  std::async(std::launch::async, [&] {
    { const PinnedBuffer ending(std::move(pinned)); }
  }).get();
  EXPECT_EQ(allocation_id(address), 0);
  std::async(std::launch::async, [&] { const Copier ending(std::move(copier)); }).get();
}

// As PyTorch's expandable segments are.
TEST_F(Edges, AReservedRangeServesWhereItIsMapped) {
  constexpr std::size_t kPart = kBytes / 3;
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  std::byte* range = nullptr;
  call_driver("cuMemAddressReserve", &range, kBytes, 0UL, 0UL, 0UL);
  for (std::byte* part : {range, range + kPart}) {
    CUmemGenericAllocationHandle memory = 0;
    call_driver("cuMemCreate", &memory, kPart, &properties, 0UL);
    call_driver("cuMemMap", part, kPart, 0UL, memory, 0UL);
    call_driver("cuMemRelease", memory);
  }
  call_driver("cuMemSetAccess", range, 2 * kPart, &access, 1UL);

  const HostBytes back(2 * kPart);
  copier.to_device(range, data.data(), 2 * kPart, stream().get());
  copier.to_host(back.data(), range, 2 * kPart, stream().get());
  EXPECT_TRUE(same(back.bytes(), data.bytes().first(2 * kPart)));
  EXPECT_THROW(copier.to_device(range, data.data(), kBytes, stream().get()), std::invalid_argument);
  call_driver("cuMemUnmap", range, 2 * kPart);
  call_driver("cuMemAddressFree", range, kBytes);
}

TEST_F(Edges, WithTheHostsPageTablesPageableMemoryIsReadInStreamOrderToo) {
  injected::granted_attribute = cudaDevAttrPageableMemoryAccessUsesHostPageTables;
  const HostBytes host(kBytes);
  const DeviceBytes device(kBytes, 0, stream());
  Block write{host.data(), data.data(), kBytes};
  const auto copy = [](void* what) {
    const Block& block = *static_cast<Block*>(what);
    std::memcpy(block.target, block.source, block.bytes);
  };
  keep_busy(stream(), 0.05);
  CUMEM_CUDA(cudaLaunchHostFunc, stream().get(), copy, &write);
  copier.to_device(device.data(), host.data(), kBytes, stream().get());
  EXPECT_TRUE(device.has(data.bytes()));
}

TEST_F(Edges, AStreamOfAnotherContextServesAndMayEndFirst) {
  CudaContext primary = current_context();
  for (int context = 0; context < 2; ++context) {
    const OwnContext own;
    expect_copies_right(own.stream().get());
    EXPECT_EQ(current_context(), primary);
    expect_copies_right(stream().get());
  }
}

TEST_F(Edges, TheCallersContextIsRestoredAndSoIsHavingNone) {
  const OwnContext own;
  const HostBytes back(kBytes);
  for (CudaContext context : {own.get(), CudaContext{}}) {
    std::async(std::launch::async, [&] {
      const ContextGuard guard;
      guard.enter(context);
      for (cudaStream_t on : {stream().get(), cudaStream_t{}}) {
        std::memset(back.data(), 0, kBytes);
        copier.to_host(back.data(), source(), kBytes, on);
        EXPECT_EQ(current_context(), context);
        EXPECT_TRUE(same(back.bytes(), data.bytes()));
      }
    }).get();
  }
}

TEST_F(Edges, AFailedCallLeavesNothingRunningThatCouldSpoilTheNext) {
  const Stream failing;
  const DeviceBytes other(kBytes, 0, failing);
  const HostBytes back(kBytes);
  for (int call = 1; call <= 6; ++call) {
    keep_busy(failing, 0.02);
    injected::failing_call = call;
    EXPECT_THROW(copier.to_host(back.data(), other.data(), kBytes, failing.get()), CudaError);
    EXPECT_TRUE(failing.idle());
    expect_copies_right(stream().get());
  }
  // So many blocks take two launches.
  const PinnedBuffer pinned(kBytes);
  std::vector<Block> blocks;
  for (std::size_t at = 0; at < kBytes; at += kKiB)
    blocks.push_back({pinned.data() + at, source() + at, kKiB});
  for (int call = 2; call <= 6; ++call) {
    keep_busy(failing, 0.02);
    injected::failing_call = call;
    EXPECT_THROW(copier.to_host(blocks, HostMemory::kPinned, failing.get()), CudaError);
    EXPECT_TRUE(failing.idle());
  }
}

TEST_F(Edges, TheWrongKindOfMemoryIsRefusedBeforeAnythingMoves) {
  const DeviceBytes device(kBytes, 0, stream());
  const PinnedBuffer pinned(kBytes);
  cudaStream_t on = stream().get();
  const auto expect_refused = [&](HostMemory host, const Block& second) {
    EXPECT_THROW(copier.to_device({{device.data(), pinned.data(), 100}, second}, host, on),
                 std::invalid_argument);
  };
  for (const std::size_t bytes : {100UL, kBytes}) {
    EXPECT_THROW(copier.to_device(device.data(), source(), bytes, on), std::invalid_argument);
    EXPECT_THROW(copier.to_host(device.data(), source(), bytes, on), std::invalid_argument);
    EXPECT_THROW(copier.to_device(data.data(), data.data(), bytes, on), std::invalid_argument);
  }
  const HostBytes huge(kGiB);
  EXPECT_THROW(copier.to_device(device.data(), huge.data(), kGiB, on), std::invalid_argument);
  expect_refused(HostMemory::kPinned, {device.data() + 100, data.data(), 100});
  expect_refused(HostMemory::kPinned, {device.data() + 100, pinned.data() + kBytes - 1, 2});
  for (const HostMemory host : {HostMemory::kPinned, HostMemory::kOrdinary}) {
    expect_refused(host, {device.data() + 100, source(), 100});
    expect_refused(host, {data.data(), pinned.data(), 100});
  }
  EXPECT_TRUE(device.has(data.bytes().first(0)));
  expect_copies_right(on);
}

TEST_F(Edges, MemoryFromAStreamOrderedPoolServes) {
  void* device = nullptr;
  const HostBytes back(kBytes);
  keep_busy(stream(), 0.05);
  CUMEM_CUDA(cudaMallocAsync, &device, kBytes, stream().get());
  copier.to_device(device, data.data(), kBytes, stream().get());
  copier.to_host(back.data(), device, kBytes, stream().get());
  CUMEM_CUDA(cudaFreeAsync, device, stream().get());
  EXPECT_TRUE(same(back.bytes(), data.bytes()));
}

TEST_F(Edges, WhereRegisteredMemoryHasAnotherAddressCudaAllocatesThePinnedMemory) {
  injected::denied_attribute = cudaDevAttrCanUseHostPointerForRegisteredMem;
  const PinnedBuffer pinned(kBytes, {.step_bytes = kMiB});
  EXPECT_EQ(std::count(pinned.data(), pinned.data() + kBytes, std::byte{0}), kBytes);
  // One in steps would refuse this copy.
  stream().copy_to_host(pinned.data(), source(), kBytes);
  stream().synchronize();
  EXPECT_TRUE(same({pinned.data(), kBytes}, data.bytes()));
  copier = Copier();
  expect_copies_right(stream().get());
}

}  // namespace
}  // namespace cumem
