#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cumem {

// "4096", "4k", "4 KiB", "1.5GiB", "1gb": always binary. Throws std::invalid_argument with the
// cause.
std::size_t parse_size(std::string_view text);

// In the largest whole unit, as case names spell it: 1.5 MiB is "1536KiB".
std::string format_size(std::size_t bytes);

}  // namespace cumem
