#pragma once

#include <optional>
#include <span>

#include "bench/platform/device_info.h"
#include "bench/platform/machine.h"
#include "bench/strategies/calls.h"
#include "bench/strategies/shards.h"
#include "memory/allocation.h"
#include "memory/registration.h"

namespace cumem {

// What the load of one file leaves held, in the order in which it was obtained.
struct HeldFile {
  std::optional<Mapping> mapping;
  std::optional<Registration> registration;
};
using HeldFiles = std::vector<HeldFile>;

struct LoadTarget {
  std::byte* device;
  std::size_t bytes;
  const Stream& stream;
  // From the loader's make_copier() and make_window().
  Copier* copier;
  std::byte* window;
  ThreadTeam& team;
  int populate_threads;
  // Takes what the files leave held. Without it, each file is released once it has been copied.
  HeldFiles* held = nullptr;
};

// A strategy for getting the bytes of files into device memory.
struct FileLoader {
  std::string_view name;
  std::string_view title;
  // With a window, the first call gets it and the last frees it.
  Calls calls;
  // The bytes are there once the stream has done what this enqueues.
  void (*load)(const LoadTarget&, const Shards&);
  // The memory kind whose release stalls as that of what it holds does.
  std::string_view frees_like;
  Needs needs = {};
  bool bypasses_cache = false;
  bool uses_ring = false;
  // It holds all of the file in RAM that cannot be reclaimed.
  bool pins_file = false;
  // It reads through a pinned buffer of at most this size.
  std::size_t window_bytes = 0;

  // Without a ring, while it loads one file of `all_bytes` in all.
  [[nodiscard]] std::size_t pinned_bytes(std::size_t file_bytes, std::size_t all_bytes) const;
  // What loading one file holds, its device array included.
  [[nodiscard]] Demand demand(const Machine& machine, std::size_t bytes) const;
  // Zero and null for a loader that uses no ring.
  [[nodiscard]] std::size_t ring_bytes(const Machine& machine) const;
  [[nodiscard]] std::unique_ptr<Copier> make_copier(const Machine& machine) const;
  // Null for a loader that has none.
  [[nodiscard]] PinnedMemory make_window(std::size_t bytes) const;
};

// The simplest first.
std::span<const FileLoader> file_loaders();

// Throws Unsupported unless O_DIRECT on this file reaches a disk.
void require_direct_access(const File& file);

}  // namespace cumem
