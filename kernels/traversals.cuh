#pragma once

#include <algorithm>

#include "kernels/stream_kernels.h"

// The two traversals of the arrays, for any element-wise Op: store each result, or sum them.
// A block takes tiles of blockDim.x * kDepth 16-byte vectors; block 0 also takes the odd elements.
namespace cumem::kernels {

constexpr int kLanes = 4;
constexpr int kWarp = 32;

// Issues all of a thread's loads for one tile before the first use, then calls visit(index,
// result).
template <class Op, int kDepth, class Visit>
__device__ void visit_tile(const Launch& launch, std::uint64_t tile_start, Visit visit) {
  const std::uint64_t vectors = launch.count / kLanes;
  float4 a[kDepth] = {};
  float4 b[kDepth] = {};
#pragma unroll
  for (int step = 0; step < kDepth; ++step) {
    const std::uint64_t i = tile_start + step * blockDim.x + threadIdx.x;
    if (Op::kInputs > 0 && i < vectors) a[step] = reinterpret_cast<const float4*>(launch.a)[i];
    if (Op::kInputs > 1 && i < vectors) b[step] = reinterpret_cast<const float4*>(launch.b)[i];
  }
#pragma unroll
  for (int step = 0; step < kDepth; ++step) {
    const std::uint64_t i = tile_start + step * blockDim.x + threadIdx.x;
    if (i >= vectors) continue;
    const std::uint64_t position = launch.first + i * kLanes;
    visit(i, float4{Op::apply(a[step].x, b[step].x, position),
                    Op::apply(a[step].y, b[step].y, position + 1),
                    Op::apply(a[step].z, b[step].z, position + 2),
                    Op::apply(a[step].w, b[step].w, position + 3)});
  }
}

template <class Op, class Visit>
__device__ void visit_remainder(const Launch& launch, Visit visit) {
  if (blockIdx.x != 0 || threadIdx.x >= launch.count % kLanes) return;
  const std::uint64_t i = launch.count - 1 - threadIdx.x;
  visit(i, Op::apply(Op::kInputs > 0 ? launch.a[i] : 0, Op::kInputs > 1 ? launch.b[i] : 0,
                     launch.first + i));
}

template <class Op, int kDepth>
__global__ void map_kernel(const Launch launch) {
  const std::uint64_t tile = blockDim.x * kDepth;
  for (std::uint64_t start = blockIdx.x * tile; start < launch.count / kLanes;
       start += gridDim.x * tile) {
    visit_tile<Op, kDepth>(launch, start, [&](std::uint64_t i, float4 result) {
      static_cast<float4*>(launch.out)[i] = result;
    });
  }
  visit_remainder<Op>(
      launch, [&](std::uint64_t i, float result) { static_cast<float*>(launch.out)[i] = result; });
}

__device__ inline double warp_sum(double value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);
  }
  return value;
}

// Valid in thread 0.
__device__ inline double block_sum(double value) {
  __shared__ double warps[kWarp];
  value = warp_sum(value);
  if (threadIdx.x % kWarp == 0) warps[threadIdx.x / kWarp] = value;
  __syncthreads();
  if (threadIdx.x >= kWarp) return 0;
  return warp_sum(threadIdx.x < blockDim.x / kWarp ? warps[threadIdx.x] : 0);
}

__device__ inline void atomic_add(double* total, double value) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(total, value);
#else
  auto* bits = reinterpret_cast<unsigned long long*>(total);
  for (unsigned long long seen = *bits, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) + value));
  }
#endif
}

// Counting elements, not blocks, lets chunks on several streams finish in any order.
__device__ inline void contribute(const Launch& launch, double sum, std::uint64_t elements) {
  ReductionState& state = *launch.reduction;
  atomic_add(&state.sum, sum);
  __threadfence();
  if (atomicAdd(&state.elements_done, elements) + elements != launch.total) return;
  __threadfence();
  const auto bits = atomicExch(reinterpret_cast<unsigned long long*>(&state.sum), 0);
  *static_cast<double*>(launch.out) = __longlong_as_double(static_cast<long long>(bits));
  state.elements_done = 0;
}

template <class Op, int kDepth>
__global__ void sum_kernel(const Launch launch) {
  const std::uint64_t tile = blockDim.x * kDepth;
  const std::uint64_t vectors = launch.count / kLanes;
  std::uint64_t elements = blockIdx.x == 0 ? launch.count % kLanes : 0;
  double sum = 0;
  for (std::uint64_t start = blockIdx.x * tile; start < vectors; start += gridDim.x * tile) {
    float tile_sum = 0;  // Exact: a thread's share of a tile stays far below 2^24.
    visit_tile<Op, kDepth>(launch, start, [&](std::uint64_t, float4 result) {
      tile_sum += (result.x + result.y) + (result.z + result.w);
    });
    sum += tile_sum;
    elements += (vectors - start < tile ? vectors - start : tile) * kLanes;
  }
  visit_remainder<Op>(launch, [&](std::uint64_t, float result) { sum += result; });
  sum = block_sum(sum);
  if (threadIdx.x == 0) contribute(launch, sum, elements);
}

// Never more blocks than tiles: a reduction's every block must have elements to count.
inline cudaError_t launch_tiles(void (*kernel)(Launch), const Launch& launch, int threads,
                                int depth, std::uint64_t most_blocks) {
  const std::uint64_t tile = static_cast<std::uint64_t>(threads) * depth;
  const std::uint64_t tiles = (launch.count / kLanes + tile - 1) / tile;
  const auto blocks = static_cast<unsigned>(std::clamp<std::uint64_t>(tiles, 1, most_blocks));
  kernel<<<blocks, threads, 0, launch.stream>>>(launch);
  return cudaGetLastError();
}

constexpr std::uint64_t kGridLimit = 0x7FFFFFFF;

template <class Op>
cudaError_t launch_map(const Launch& launch) {
  if (launch.reach == Reach::kLink) {
    return launch_tiles(map_kernel<Op, 4>, launch, 256, 4, launch.multiprocessors);
  }
  return launch_tiles(map_kernel<Op, 1>, launch, 256, 1, kGridLimit);
}

template <class Op>
cudaError_t launch_sum(const Launch& launch) {
  if (launch.reach == Reach::kLink) {
    return launch_tiles(sum_kernel<Op, 4>, launch, 256, 4, launch.multiprocessors);
  }
  return launch_tiles(sum_kernel<Op, 4>, launch, 512, 4, 16ULL * launch.multiprocessors);
}

}  // namespace cumem::kernels
