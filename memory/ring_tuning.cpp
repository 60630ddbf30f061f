#include "memory/ring_tuning.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "memory/bytes.h"
#include "memory/cold_copy.h"

namespace cumem {

ThreadTeam::Division division_to_fill(std::size_t bytes, int threads) {
  // A thread copies so much in the time that another takes to wake.
  constexpr std::size_t kBytesWorthAThread = 128 * kKiB;
  return {.piece_bytes = bytes < 8 * kMiB ? 32 * kKiB : 64 * kKiB,
          .threads = static_cast<int>(std::min<std::size_t>(threads, bytes / kBytesWorthAThread)),
          .bytes_a_helper = std::min(bytes / 32, 256 * kKiB)};
}

// The GPU is slow to write what a core's own cache holds, so no more cores drain than keep up.
ThreadTeam::Division division_to_drain(std::size_t bytes, int threads) {
  ThreadTeam::Division division = division_to_fill(bytes, threads);
  division.bytes_a_helper = std::min(bytes / 32, kMiB);
  return division;
}

// Each piece costs a system call.
ThreadTeam::Division division_to_read_cache(std::size_t bytes, int threads) {
  return {std::clamp(std::bit_floor(bytes / 64), 64 * kKiB, 256 * kKiB), threads};
}

// A disk does best with the whole ring in flight, in large requests.
ThreadTeam::Division division_for_disk(std::size_t bytes, int threads, std::size_t chunk_bytes) {
  const std::size_t wanted = std::min(chunk_bytes / 2, std::max(bytes / 8, 128 * kKiB));
  return {round_up(wanted, kDiskBlockBytes), threads};
}

// The GPU reads a core's own cache at a third of its rate, so data should go past the caches. That
// costs two more trips to DRAM, which bound a long transfer. There the threads get so far ahead
// that the data has moved on to the shared cache in time, except at the end.
Stores stores_to_fill(Chunk piece, std::size_t bytes, int threads) {
  constexpr std::size_t kLongTransfer = 128 * kMiB;
  constexpr std::size_t kEndBytes = 16 * kMiB;
  constexpr int kThreadsToGetAhead = 8;
  const bool cached =
      bytes >= kLongTransfer && threads >= kThreadsToGetAhead && piece.end() + kEndBytes <= bytes;
  return cached ? Stores::kCached : Stores::kStreaming;
}

// The caller may want a small result in its cache.
Stores stores_to_drain(std::size_t bytes) {
  return bytes < kMiB ? Stores::kCached : Stores::kStreaming;
}

void copy_with(Stores stores, std::byte* target, const std::byte* source, std::size_t bytes) {
  constexpr std::size_t kBytesWorthAFence = 4 * kKiB;
  if (stores == Stores::kStreaming && bytes >= kBytesWorthAFence) {
    return cold_copy(target, source, bytes);
  }
  std::memcpy(target, source, bytes);
}

}  // namespace cumem
