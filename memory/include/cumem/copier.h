#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "cumem/errors.h"

namespace cumem {

// 0 derives a figure from the machine.
struct CopierOptions {
  // The most CPUs that a call keeps busy, the caller's included. Calls at the same time share the
  // others. It uses fewer where fewer fill the link.
  int cpus = 0;
  // The pinned memory of one ring, from 20 KiB to 8 GiB. Each call under way has a ring, and so has
  // each stream with work in flight, up to four in all.
  std::size_t ring_bytes = 0;
};

// For diagnosis. How it comes by these figures may change.
struct CopierState {
  // What the latest call through a ring had settled on. An inward call starts with all threads.
  int threads;
  std::size_t chunk_bytes;
  // Of all rings.
  std::size_t pinned_bytes;
};

struct FileRange {
  std::filesystem::path file;
  std::uint64_t offset = 0;
  // None means to the end of the file.
  std::optional<std::uint64_t> bytes = std::nullopt;
};

// kBypass uses O_DIRECT, which suits a file that is not cached and is read or written once.
enum class PageCache { kUse, kBypass };

struct Block {
  void* target;
  const void* source;
  std::size_t bytes;
};

// kPinned is memory that kernels can use at the CPU's address: cudaHostAlloc's or a PinnedBuffer's.
enum class HostMemory { kOrdinary, kPinned };

// Moves data between the host and the device that is current when it is made. Make one and keep it.
//
// Every call touches device memory in the order of `stream`. Host memory and files are touched
// during the call only, pinned blocks apart: a source must be complete before it and may be reused
// after it, and a target is complete when it returns. So a call may wait, asleep, for earlier work
// on `stream`. After an exception the target's contents are unspecified.
//
// Any threads may call at once, and four calls are served at a time. A stream that is being
// captured into a graph is refused. The destructor waits for all work on the device, as
// cudaFreeHost does. A Copier that was moved from can only be assigned to or destroyed.
class Copier {
 public:
  explicit Copier(const CopierOptions& options = {});
  Copier(Copier&& other) noexcept;
  Copier& operator=(Copier&& other) noexcept;
  ~Copier();

  void to_device(void* device, const void* host, std::size_t bytes, cudaStream_t stream);
  void to_host(void* host, const void* device, std::size_t bytes, cudaStream_t stream);

  // Targets must not overlap. Pinned blocks go by a kernel: the call does not wait for it, and they
  // are in use until `stream` has passed it. The list itself is free on return.
  void to_device(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream);
  void to_host(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream);

  // Puts the ranges one after another at `device`, and returns their bytes. Before it moves any, it
  // refuses a file that is missing or too short, and more than `capacity` bytes.
  std::size_t load(void* device, std::size_t capacity, const std::vector<FileRange>& ranges,
                   cudaStream_t stream, PageCache cache = PageCache::kUse);
  // Writes at `offset`, as pwrite does: it creates the file, and neither truncates nor syncs it.
  // After an exception, what the range added to the file's end is cut off. Writers that share a
  // file should give it its full length first.
  void store(const std::filesystem::path& file, std::uint64_t offset, const void* device,
             std::size_t bytes, cudaStream_t stream, PageCache cache = PageCache::kUse);

  [[nodiscard]] CopierState state() const;

 private:
  class Lanes;
  std::unique_ptr<Lanes> lanes_;
};

}  // namespace cumem
