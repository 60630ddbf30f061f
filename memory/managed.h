#pragma once

#include "memory/bytes.h"
#include "memory/stream.h"

// Placing managed memory, with the same calls on CUDA 12 and 13.
namespace cumem {

inline constexpr int kCpu = cudaCpuDeviceId;

// `processor` is a device's ordinal, or kCpu.
void prefetch(ConstBytes memory, int processor, const Stream& stream);

// The pages stay on the host, and `device` reaches them over the link.
void advise_zero_copy(ConstBytes memory, int device);

// From here on the CPU may touch the allocation whenever this one stream is idle.
void attach_to_stream(std::byte* allocation, const Stream& stream);

}  // namespace cumem
