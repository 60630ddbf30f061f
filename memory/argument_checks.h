#pragma once

#include <span>

#include "cumem/copier.h"

// Each throws std::invalid_argument for what a Copier cannot serve. A kernel or a CPU that met the
// wrong kind of memory would end the process's use of the GPU, or the process.
namespace cumem {

void require(bool holds, const char* complaint);
void require_device_range(const void* device, std::size_t bytes);
void require_host_ends(std::span<const Block> blocks, cudaMemcpyKind kind);
// Both ends of each. Returns whether kernels can use the device's, and the host's if it is pinned.
bool check_addresses(std::span<const Block> blocks, cudaMemcpyKind kind, HostMemory host);

}  // namespace cumem
