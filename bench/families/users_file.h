#pragma once

#include "bench/harness/settings.h"
#include "bench/strategies/shards.h"

namespace cumem {

inline constexpr FamilyFlag kFileFlag{
    "cumem_file", "PATH", "load this file or folder of shards instead of a scratch file"};

// Empty without the flag. A folder gives its files in the order of their names, without the hidden
// and the empty ones. Throws UsageError for a path that cannot serve.
Shards users_shards(const Settings& settings);

}  // namespace cumem
