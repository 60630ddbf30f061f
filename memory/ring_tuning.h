#pragma once

#include "memory/chunks.h"
#include "memory/thread_team.h"

// How threads best copy a transfer of `bytes` into a ring or out of it, given `threads` at most.
namespace cumem {

ThreadTeam::Division division_to_fill(std::size_t bytes, int threads);
ThreadTeam::Division division_to_drain(std::size_t bytes, int threads);
ThreadTeam::Division division_to_read_cache(std::size_t bytes, int threads);
ThreadTeam::Division division_for_disk(std::size_t bytes, int threads, std::size_t chunk_bytes);

enum class Stores { kCached, kStreaming };

Stores stores_to_fill(Chunk piece, std::size_t bytes, int threads);
Stores stores_to_drain(std::size_t bytes);
void copy_with(Stores stores, std::byte* target, const std::byte* source, std::size_t bytes);

}  // namespace cumem
