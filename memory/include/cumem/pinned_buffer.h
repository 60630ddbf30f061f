#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "cumem/default_stream.h"
#include "cumem/errors.h"

namespace cumem {

struct PinnedOptions {
  // The most threads that fault the pages in, the caller included. 0 derives it from the machine.
  int cpus = 0;
  // 0 registers all at once. Other threads' CUDA calls wait for a registration, so steps, which are
  // rounded up to whole pages, shorten their stall. But CUDA refuses a cudaMemcpy that crosses from
  // one step into the next: copy such a buffer with to_device() and to_host(), or a Copier.
  std::size_t step_bytes = 0;
  // Whether a forked child shares the memory. Otherwise it is absent there. Linux seldom gives
  // shared memory huge pages, so it is slower to pin.
  bool shared = false;
};

// Zeroed, pinned host memory for kernels and every CUDA call, on huge pages where Linux gives them.
// The destructor waits for all work on the device, as cudaFreeHost does.
class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t bytes, const PinnedOptions& options = {});
  PinnedBuffer(PinnedBuffer&& other) noexcept;
  PinnedBuffer& operator=(PinnedBuffer&& other) noexcept;
  ~PinnedBuffer();

  // The same address serves the CPU and kernels.
  [[nodiscard]] std::byte* data() const;
  [[nodiscard]] std::size_t size() const;

  // cudaMemcpyAsync of `bytes` from `offset` on. They return at once, and the range is in use until
  // `stream` has passed them.
  void to_device(void* device, std::size_t offset, std::size_t bytes, cudaStream_t stream,
                 DefaultStream zero = kCallersDefaultStream) const;
  void to_host(std::size_t offset, const void* device, std::size_t bytes, cudaStream_t stream,
               DefaultStream zero = kCallersDefaultStream) const;

 private:
  class Pages;

  [[nodiscard]] std::byte* range_at(std::size_t offset, std::size_t bytes) const;

  std::unique_ptr<Pages> pages_;
};

}  // namespace cumem
