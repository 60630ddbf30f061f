#pragma once

#include <optional>
#include <span>

#include "bench/platform/device_info.h"
#include "bench/platform/machine.h"
#include "bench/strategies/calls.h"
#include "memory/allocation.h"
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

LoadTarget load_target(Machine& machine, std::byte* device, std::size_t bytes, StagingRing* ring);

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
  std::string_view title;
  Calls calls;
  void (*load)(const LoadTarget&, LoadResources&);
  // The memory kind whose release stalls as that of what it holds does.
  std::string_view frees_like;
  Needs needs = {};
  int open_flags = 0;
  bool uses_ring = false;
  // It holds all of the file in RAM that cannot be reclaimed.
  bool pins_file = false;

  // What loading one file holds, its device array included.
  [[nodiscard]] Demand demand(const Machine& machine, std::size_t bytes) const;
  // Zero and null for a loader that uses no ring.
  [[nodiscard]] std::size_t ring_bytes(const Machine& machine, std::size_t bytes) const;
  [[nodiscard]] std::unique_ptr<StagingRing> make_ring(const Machine& machine,
                                                       std::size_t bytes) const;
  // Opens the file anew, as this loader needs it.
  [[nodiscard]] File open(const File& file) const;
};

std::span<const FileLoader> file_loaders();

}  // namespace cumem
