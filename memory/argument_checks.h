#pragma once

#include <span>

#include "cumem/copier.h"

// Each throws std::invalid_argument for what a Copier cannot serve. A kernel or a CPU that met the
// wrong kind of memory would end the process's use of the GPU, or the process.
namespace cumem {

void require(bool holds, const char* complaint);
void require_device_ranges(std::span<const DeviceRange> ranges);
// Returns whether any is managed memory.
bool require_host_ends(std::span<const Block> blocks, cudaMemcpyKind kind);
// These two return whether kernels can use all of those ends.
bool require_pinned_host_ends(std::span<const Block> blocks, cudaMemcpyKind kind);
bool require_device_ends(std::span<const Block> blocks, cudaMemcpyKind kind);

}  // namespace cumem
