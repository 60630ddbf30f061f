#pragma once

#include <vector>

#include "bench/platform/page_cache.h"
#include "cumem/copier.h"

namespace cumem {

// Files that are loaded end to end. Each range starts its file, and has its length.
using Shards = std::vector<FileRange>;

// Throws ShortFile if the file has less than the range, as a mapping of it would end too soon.
File open_shard(const FileRange& shard);

std::size_t bytes_of(const Shards& shards);
// Plain reads of them, for a check. A piece may cross from one into the next.
Contents contents_of(const Shards& shards);

void put_in_state(const Shards& shards, Cache state);
double cached_bytes(const Shards& shards);

}  // namespace cumem
