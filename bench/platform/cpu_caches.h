#pragma once

#include "memory/bytes.h"
#include "memory/thread_team.h"

namespace cumem {

// Of a larger array, little more than this can have stayed in a cache.
inline constexpr std::size_t kMostCachedBytes = 64 * kMiB;

// For an array that was written from start to end. The link is slow to read lines that are dirty in
// a core's own cache, and an idle core keeps them however often they are read. x86-64 only.
void flush_from_caches(ConstBytes memory, ThreadTeam& team);

}  // namespace cumem
