#include "memory/driver_copy.h"

#include <algorithm>

#include "memory/driver.h"
#include "memory/stream.h"

namespace cumem {

bool pageable_is_in_stream_order() {
  return device_has(cudaDevAttrPageableMemoryAccessUsesHostPageTables);
}

bool enqueue_copies(std::span<const Block> blocks, cudaMemcpyKind kind, cudaStream_t stream) {
  AllocationCache hosts;
  bool all_pageable = true;
  for (const Block& block : blocks) {
    for (std::size_t done = 0, bytes = 0; done < block.bytes; done += bytes) {
      const auto address = reinterpret_cast<std::uintptr_t>(host_of(block, kind)) + done;
      const Allocation& host = hosts.at(address);
      bytes = block.bytes - done;
      if (host.kind != Allocation::Kind::kPageable) {
        all_pageable = false;
        bytes = std::min(bytes, host.end - address);  // CUDA refuses a copy that leaves it.
      }
      CUMEM_CUDA(cudaMemcpyAsync, static_cast<std::byte*>(block.target) + done,
                 static_cast<const std::byte*>(block.source) + done, bytes, cudaMemcpyDefault,
                 stream);
    }
  }
  return all_pageable;
}

void copy_by_driver(std::span<const Block> blocks, cudaMemcpyKind kind, cudaStream_t stream) {
  finishing_on_error(stream, [&] {
    const bool staged = enqueue_copies(blocks, kind, stream) && !pageable_is_in_stream_order();
    if (!staged || kind == cudaMemcpyDeviceToHost) CUMEM_CUDA(cudaStreamSynchronize, stream);
  });
}

}  // namespace cumem
