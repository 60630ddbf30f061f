#include "memory/driver_copy.h"

#include <algorithm>

#include "memory/backoff.h"
#include "memory/driver.h"
#include "memory/stream.h"

namespace cumem {

bool pageable_is_in_stream_order() {
  return device_has(cudaDevAttrPageableMemoryAccessUsesHostPageTables);
}

// Asking about each source takes time, which costs nothing for as long as the stream is busy.
void wait_for_writers_of(std::span<const Block> blocks, cudaStream_t stream) {
  constexpr std::size_t kBlocksBetweenQueries = 64;
  const bool any_may_be_written = pageable_is_in_stream_order();
  // Unlike a query of the stream, an event also comes after the legacy default stream's work.
  const Event earlier_work(cudaEventDisableTiming);
  earlier_work.record(stream);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (i % kBlocksBetweenQueries == 0 && earlier_work.reached()) return;
    if (any_may_be_written || allocation_at(blocks[i].source).kind != Allocation::Kind::kPageable) {
      for (const Backoff backoff; !earlier_work.reached();) backoff.wait();
      return;
    }
  }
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
