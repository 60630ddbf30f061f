#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bench/platform/text.h"

// Sizes as people type them. plots/cumem/text/sizes.py reads them alike, and one table,
// tests/python/typed_sizes_table.py, tests both. Refusals are std::invalid_argument with the cause.
namespace cumem {

// "4096", "4k", "13.48 GB", "1,048,576 bytes", "1e9", "2^30": the nearest multiple of `step`. Units
// are always binary. Where that may be a surprise, `notes` gets what was taken.
std::size_t parse_size(std::string_view text, std::size_t step, Notes& notes);

// Of arrays of floats, in rising order: "4k,1M..1G".
std::vector<std::size_t> parse_array_sizes(std::string_view text, Notes& notes);

// In the largest whole unit, as case names spell it: 1.5 MiB is "1536KiB".
std::string format_size(std::size_t bytes);

}  // namespace cumem
