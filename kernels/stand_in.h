#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

// What runs instead of a workload's own kernel.
namespace cumem::kernels {

// Depends on both arguments and is not linear, so that a misplaced word changes a sum of these.
__host__ __device__ inline std::uint32_t scramble(std::uint32_t word, std::uint64_t position) {
  const std::uint32_t mixed = (word + static_cast<std::uint32_t>(position)) * 0x9E3779B1U;
  return mixed ^ (mixed >> 15U);
}

// Pointers are 16-byte aligned.
struct StandIn {
  const std::uint32_t* in;
  std::uint64_t in_words;
  std::uint32_t* out;
  std::uint64_t out_words;
  std::uint64_t first;  // The position of in[0] and out[0] in the whole arrays.
  unsigned long long* digest;
  double hold_seconds;
  int multiprocessors;
  cudaStream_t stream;
};

// Reads each input word once and adds its scramble() to the digest. Output word i gets the
// scramble() of input word i, or of 0 past the input's end. It then keeps every multiprocessor full
// for `hold_seconds`, and ends by itself.
cudaError_t stand_in(const StandIn& launch);

}  // namespace cumem::kernels
