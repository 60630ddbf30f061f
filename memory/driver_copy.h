#pragma once

#include <span>

#include "cumem/copier.h"

// Copies by cudaMemcpyAsync, for what the driver does as well as a ring could, or a ring cannot do.
// `kind` says which end of a block is the host's.
namespace cumem {

inline const void* host_of(const Block& block, cudaMemcpyKind kind) {
  return kind == cudaMemcpyHostToDevice ? block.source : block.target;
}
inline const void* device_of(const Block& block, cudaMemcpyKind kind) {
  return kind == cudaMemcpyHostToDevice ? block.target : block.source;
}

// Where the GPU uses the CPU's page tables, as on Grace Hopper, the driver does not stage pageable
// memory, but reads it in stream order.
bool pageable_is_in_stream_order();

// Waits for earlier work on the stream if that may be writing a source, so that the CPU can read
// it.
void wait_for_writers_of(std::span<const Block> blocks, cudaStream_t stream);

// Returns whether all of the host's memory is pageable.
bool enqueue_copies(std::span<const Block> blocks, cudaMemcpyKind kind, cudaStream_t stream);

// The same, but it returns only when the GPU is done with the host's memory.
void copy_by_driver(std::span<const Block> blocks, cudaMemcpyKind kind, cudaStream_t stream);

}  // namespace cumem
