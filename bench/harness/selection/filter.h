#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/platform/text.h"

namespace cumem {

// The names that --benchmark_filter selects by Google Benchmark's rules, which see the timing
// suffix. If there are none, those that it selects without the suffix. Throws UsageError.
Names filtered(const Names& names, const std::string& filter, Notes& notes);

}  // namespace cumem
