#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace cumem::kernels {

// The launch shape follows from where the arrays are.
enum class Reach {
  kDevice,  // In device memory.
  kLink,    // In host memory.
};

// Device memory in which the launches of one reduction meet. It starts zeroed, and the block that
// completes the reduction zeroes it again.
struct ReductionState {
  double sum;
  unsigned long long elements_done;
};

// A launch over all of the arrays, or over one chunk of them. Pointers are 16-byte aligned.
struct Launch {
  const float* a;
  const float* b;
  void* out;            // The chunk's floats; for a reduction, one double.
  std::uint64_t count;  // Elements in this chunk.
  std::uint64_t first;  // The chunk's position in the arrays.
  std::uint64_t total;  // Elements in all chunks.
  ReductionState* reduction;
  Reach reach;
  int multiprocessors;  // That it may use. Over PCIe it launches one block for each.
  cudaStream_t stream;
};

using Launcher = cudaError_t (*)(const Launch&);

inline constexpr float kScalar = 3;
// stream_write stores 1 + the top six bits of the 32-bit product of the position and this.
inline constexpr std::uint32_t kWriteMultiplier = 0x9E3779B1U;

cudaError_t vector_add(const Launch& launch);
cudaError_t stream_read(const Launch& launch);
cudaError_t stream_write(const Launch& launch);
cudaError_t stream_copy(const Launch& launch);
cudaError_t stream_scale(const Launch& launch);
cudaError_t stream_triad(const Launch& launch);
cudaError_t stream_dot(const Launch& launch);

}  // namespace cumem::kernels
