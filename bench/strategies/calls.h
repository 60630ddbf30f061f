#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace cumem {

// What an application does to get what is timed here, a line each. The advice prints them.
using Calls = std::vector<std::string_view>;

inline void append(Calls& calls, const Calls& more) {
  calls.insert(calls.end(), more.begin(), more.end());
}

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
inline constexpr std::string_view kMakeCopier = "cumem::Copier copier, one for all threads";
inline constexpr std::string_view kWait = "cudaStreamSynchronize(stream)";

// The lines that only some workloads have use for.
inline constexpr std::string_view kMallocInput = "cudaMalloc a device array for the input";
inline constexpr std::string_view kWriteInput = "write the input into its array";
inline constexpr std::string_view kBounceInput = "memcpy the input into its pinned array";
inline constexpr std::string_view kThreadsBounceInput =
    "memcpy the input into its pinned array, in pieces of 256 KiB on up to 16 threads";
inline constexpr std::string_view kCopyInput = "cudaMemcpyAsync the input to the device";
inline constexpr std::string_view kStageInput = "copier.to_device(device_in, in, size, stream)";
inline constexpr std::string_view kLaunch = "launch the kernel";
inline constexpr std::string_view kStartNext =
    "(start the next batch here, on its own stream and arrays; the calls below wait, so make them "
    "for the oldest batch)";
inline constexpr std::string_view kMallocOutput = "cudaMalloc a device array for the output";
inline constexpr std::string_view kPinOutput = "cudaHostAlloc an array for the output";
inline constexpr std::string_view kRegisterOutput =
    "mmap an anonymous array for the output, populate it and cudaHostRegister it";
inline constexpr std::string_view kCopyOutput = "cudaMemcpyAsync the output back";
inline constexpr std::string_view kStageOutput = "copier.to_host(out, device_out, size, stream)";
inline constexpr std::string_view kPrefetchOutput = "cudaMemPrefetchAsync the output to the host";
inline constexpr std::string_view kFaultOutput =
    "read the output on the CPU, which brings its pages back";
inline constexpr std::string_view kBounceOutput = "memcpy the output from its pinned array";
inline constexpr std::string_view kThreadsBounceOutput =
    "memcpy the output from its pinned array, in pieces of 256 KiB on up to 16 threads";
inline constexpr std::string_view kReadOutput = "read the output";

// Those lines, by what the workload must have.
inline std::map<std::string_view, Calls> optional() {
  return {{"in",
           {kMallocInput, kWriteInput, kBounceInput, kThreadsBounceInput, kCopyInput, kStageInput}},
          {"kernel", {kLaunch}},
          {"in_flight", {kStartNext}},
          {"out",
           {kMallocOutput, kPinOutput, kRegisterOutput, kCopyOutput, kStageOutput, kPrefetchOutput,
            kFaultOutput, kBounceOutput, kThreadsBounceOutput, kReadOutput}}};
}

}  // namespace calls
}  // namespace cumem
