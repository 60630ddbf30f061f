// The build compiles this file alone as nvcc --default-stream per-thread would.
#include <algorithm>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "tests/gpu/gpu_test.h"

namespace cumem {
namespace {

using PerThreadStream = GpuTest;

TEST_F(PerThreadStream, IsWhatZeroMeans) {
  static_assert(kCallersDefaultStream == DefaultStream::kPerThread);
  const DeviceMemory device = allocate_device(kMiB);
  const PinnedBuffer pinned(kMiB);
  Copier copier;
  // Only work that is on this thread's stream enters its graph.
  CUMEM_CUDA(cudaStreamBeginCapture, cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
  CUMEM_CUDA(cudaMemsetAsync, device.get(), 7, kMiB, nullptr);
  pinned.to_host(0, device.get(), 100, nullptr);
  copier.to_host(pinned.data() + 100, device.get(), 100, nullptr);
  copier.to_host({{pinned.data() + 200, device.get(), 100}}, HostMemory::kPinned, nullptr);
  cudaGraph_t graph = nullptr;
  CUMEM_CUDA(cudaStreamEndCapture, cudaStreamPerThread, &graph);
  EXPECT_EQ(std::count(pinned.data(), pinned.data() + kMiB, std::byte{7}), 0);

  cudaGraphExec_t runnable = nullptr;
  CUMEM_CUDA(cudaGraphInstantiate, &runnable, graph, 0);
  CUMEM_CUDA(cudaGraphLaunch, runnable, nullptr);
  CUMEM_CUDA(cudaStreamSynchronize, nullptr);
  EXPECT_EQ(std::count(pinned.data(), pinned.data() + kMiB, std::byte{7}), 300);
  CUMEM_CUDA(cudaGraphExecDestroy, runnable);
  CUMEM_CUDA(cudaGraphDestroy, graph);
}

}  // namespace
}  // namespace cumem
