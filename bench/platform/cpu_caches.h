#pragma once

#include "memory/bytes.h"
#include "memory/thread_team.h"

namespace cumem {

// Of a larger array, little more than this can have stayed in a cache.
inline constexpr std::size_t kMostCachedBytes = 64 * kMiB;

// For an array that threads went through from start to end. The GPU is slow to read or overwrite
// lines that they left in their cores' caches, and on some hosts reading does not end that.
// x86-64 only.
void flush_from_caches(ConstBytes memory, ThreadTeam& team);

}  // namespace cumem
