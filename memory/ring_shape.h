#pragma once

#include <cstddef>

namespace cumem {

// The most that a staging ring may use.
struct RingShape {
  static constexpr std::size_t kChunks = 5;

  int threads;              // The caller included.
  std::size_t chunk_bytes;  // The largest copy that the GPU is given.

  // Given usable_cpus() and last_level_cache_bytes().
  static RingShape for_machine(int cpus, std::size_t cache_bytes);
  [[nodiscard]] std::size_t bytes() const { return kChunks * chunk_bytes; }
};

}  // namespace cumem
