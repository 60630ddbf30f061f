#pragma once

#include <string_view>
#include <vector>

namespace cumem {

// What an application does to get what is timed here, a line each. The advice prints them.
using Calls = std::vector<std::string_view>;

// The lines that several recipes share.
namespace calls {

inline constexpr std::string_view kTouch = "write to each page once, split over a few threads";
inline constexpr std::string_view kHostAlloc = "cudaHostAlloc(&p, size, cudaHostAllocMapped)";
inline constexpr std::string_view kMapReadOnly = "p = mmap(0, size, PROT_READ, MAP_SHARED, fd, 0)";
inline constexpr std::string_view kMapPrivate =
    "p = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0)";
inline constexpr std::string_view kNeverPrivate =
    "(never MAP_PRIVATE: registering such a mapping read-only can hang)";
inline constexpr std::string_view kPopulateRead =
    "madvise(p, size, MADV_POPULATE_READ), split over a few threads";
inline constexpr std::string_view kPopulateWrite =
    "madvise(p, size, MADV_POPULATE_WRITE), split over a few threads";
inline constexpr std::string_view kRegister = "cudaHostRegister(p, size, cudaHostRegisterMapped)";
inline constexpr std::string_view kRegisterReadOnly =
    "cudaHostRegister(p, size, cudaHostRegisterMapped | cudaHostRegisterReadOnly)";
inline constexpr std::string_view kUnregister = "cudaHostUnregister(p)";
inline constexpr std::string_view kUnmap = "munmap(p, size)";
inline constexpr std::string_view kPreferHost =
    "cudaMemAdvise each array: cudaMemAdviseSetPreferredLocation, the host";
inline constexpr std::string_view kAccessedByDevice =
    "cudaMemAdvise each array: cudaMemAdviseSetAccessedBy, the device";
inline constexpr std::string_view kPrefetchIn = "cudaMemPrefetchAsync every array to the device";
inline constexpr std::string_view kDeviceArrays =
    "cudaMalloc a device array for each; cudaFree them at the end";
inline constexpr std::string_view kLaunch = "launch the kernel";
inline constexpr std::string_view kWait = "cudaStreamSynchronize(stream)";

}  // namespace calls
}  // namespace cumem
