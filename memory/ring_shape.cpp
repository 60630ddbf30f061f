#include "memory/ring_shape.h"

#include <algorithm>

#include "memory/bytes.h"

namespace cumem {

RingShape RingShape::for_machine(int cpus, std::size_t cache_bytes) {
  constexpr std::size_t kUnit = 256 * kKiB;
  // Copies slow down when the ring outgrows its share of the last-level cache, and also when it is
  // so small that its lines are still in the private cache of the thread that used them last.
  const std::size_t ring_bytes = std::clamp(cache_bytes / 8, 32 * kMiB, 96 * kMiB);
  // A thread that loses its CPU in a piece holds up the ring, so some CPUs stay free.
  return {.threads = std::clamp(cpus - cpus / 8, 1, 16),
          .chunk_bytes = ring_bytes / kChunks / kUnit * kUnit};
}

}  // namespace cumem
