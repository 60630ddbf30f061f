#include "memory/ring_shape.h"

#include <algorithm>

#include "memory/bytes.h"

namespace cumem {

RingShape RingShape::for_machine(int cpus, std::size_t cache_bytes, std::size_t arrays) {
  constexpr int kSlots = 5;
  constexpr std::size_t kPieceBytes = 256 * kKiB;
  // Copies slow down when the ring outgrows its share of the last-level cache, and also when it is
  // so small that a slot's lines are still in the private cache of the thread that used them last.
  const std::size_t ring_bytes = std::clamp(cache_bytes / 8, 32 * kMiB, 96 * kMiB);
  // A spinning thread that loses its CPU stalls the whole ring, so some CPUs stay free.
  return {.threads = std::clamp(cpus - cpus / 8, 1, 16),
          .slots = kSlots,
          .chunk_bytes =
              std::max(kPieceBytes, ring_bytes / kSlots / arrays / kPieceBytes * kPieceBytes),
          .piece_bytes = kPieceBytes};
}

RingShape RingShape::fitted_to(std::size_t bytes) const {
  RingShape fitted = *this;
  fitted.piece_bytes = std::min(piece_bytes, chunk_bytes);
  fitted.chunk_bytes = std::min(chunk_bytes - chunk_bytes % fitted.piece_bytes,
                                round_up(divide_up(bytes, 4), fitted.piece_bytes));
  fitted.threads =
      static_cast<int>(std::min<std::size_t>(threads, divide_up(bytes, fitted.piece_bytes)));
  return fitted;
}

}  // namespace cumem
