#pragma once

#include <optional>
#include <span>

#include "bench/core/rig.h"
#include "memory/allocation.h"
#include "memory/device_info.h"
#include "memory/registration.h"
#include "memory/staging_ring.h"

namespace cumem {

struct LoadTarget {
  std::byte* device;
  std::size_t bytes;
  const Stream& stream;
  StagingRing* ring;
  ThreadTeam& team;
  int populate_threads;
};

LoadTarget load_target(Rig& rig, std::byte* device, std::size_t bytes, StagingRing* ring);

// What a load leaves open, in the order in which it was obtained.
struct LoadResources {
  std::optional<File> file;
  std::optional<Mapping> mapping;
  std::optional<Registration> registration;
  PinnedMemory pinned;
};

// One way from an open file to its bytes in device memory.
struct FileLoader {
  std::string_view name;
  void (*load)(const LoadTarget&, LoadResources&);
  Needs needs = {};
  int open_flags = 0;
  bool uses_ring = false;
  // How many times over it can hold the file in RAM that cannot be reclaimed.
  std::size_t held_copies = 0;

  // What loading one file holds, its device array included.
  [[nodiscard]] Demand demand(const Rig& rig, std::size_t bytes) const;
  // Zero and null for a loader that uses no ring.
  [[nodiscard]] std::size_t ring_bytes(const Rig& rig, std::size_t bytes) const;
  [[nodiscard]] std::unique_ptr<StagingRing> make_ring(const Rig& rig, std::size_t bytes) const;
  // Opens the file anew, as this loader needs it.
  [[nodiscard]] File open(const File& file) const;
};

std::span<const FileLoader> file_loaders();

}  // namespace cumem
