#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "cumem/default_stream.h"
#include "cumem/errors.h"

namespace cumem {

// 0 derives a figure from the machine.
struct CopierOptions {
  // The most CPUs that a call keeps busy, the caller's included. Calls at the same time share the
  // others. Short copies use fewer.
  int cpus = 0;
  // The pinned memory of one ring, from 20 KiB to 8 GiB. Each call under way has a ring, and so has
  // each stream with work in flight, up to four for a context.
  std::size_t ring_bytes = 0;
};

// For diagnosis.
struct CopierState {
  // The most that the latest call could use. It is 1 if the driver made the copy.
  int threads;
  // The largest copy that a ring gives the GPU.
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

struct DeviceRange {
  void* start;
  std::size_t bytes;
};

// kBypass uses O_DIRECT, which suits a file that is not cached and is read or written once.
enum class PageCache { kUse, kBypass };

struct Block {
  void* target;
  const void* source;
  std::size_t bytes;
};

// kOrdinary is host memory of any kind. kPinned is pinned or managed memory alone.
enum class HostMemory { kOrdinary, kPinned };

// Moves data between the host and a GPU. Make one and keep it, at any scope.
//
// A call is ordered on `stream` as cudaMemcpyAsync is, in that stream's context. When it returns,
// a source on the host may be reused and a target there is complete, pinned blocks apart. So it may
// wait for earlier work on `stream`. Bad arguments are refused before anything moves. After any
// other exception the target's contents are unspecified, and the Copier can be used again.
//
// Any threads may call at once. The destructor waits for all work on the device, as cudaFreeHost
// does. A Copier that was moved from can only be assigned to or destroyed. Leave out `zero`.
class Copier {
 public:
  explicit Copier(const CopierOptions& options = {});
  Copier(Copier&& other) noexcept;
  Copier& operator=(Copier&& other) noexcept;
  ~Copier();

  void to_device(void* device, const void* host, std::size_t bytes, cudaStream_t stream,
                 DefaultStream zero = kCallersDefaultStream);
  void to_host(void* host, const void* device, std::size_t bytes, cudaStream_t stream,
               DefaultStream zero = kCallersDefaultStream);

  // Targets must not overlap. Pinned blocks go by a kernel: the call does not wait for it, and they
  // are in use until `stream` has passed it. The list itself is free on return.
  void to_device(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream,
                 DefaultStream zero = kCallersDefaultStream);
  void to_host(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream,
               DefaultStream zero = kCallersDefaultStream);

  // Puts the ranges one after another at `device`, and returns their bytes. Before it moves any, it
  // refuses a file that is missing or too short, and more than `capacity` bytes. It and store()
  // refuse a stream that is being captured.
  std::size_t load(void* device, std::size_t capacity, const std::vector<FileRange>& ranges,
                   cudaStream_t stream, PageCache cache = PageCache::kUse,
                   DefaultStream zero = kCallersDefaultStream);
  // The same, but it fills `targets` one after another, as readv does. They must not overlap.
  std::size_t load(const std::vector<DeviceRange>& targets, const std::vector<FileRange>& ranges,
                   cudaStream_t stream, PageCache cache = PageCache::kUse,
                   DefaultStream zero = kCallersDefaultStream);
  // Writes at `offset`, as pwrite does: it creates the file, and neither truncates nor syncs it.
  // After an exception, what the range added to the file's end is cut off. Writers that share a
  // file should give it its full length first.
  void store(const std::filesystem::path& file, std::uint64_t offset, const void* device,
             std::size_t bytes, cudaStream_t stream, PageCache cache = PageCache::kUse,
             DefaultStream zero = kCallersDefaultStream);

  [[nodiscard]] CopierState state() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace cumem
