#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "bench/harness/options.h"

namespace cumem {

struct Flag {
  std::string_view name;
  // Empty for a switch.
  std::string_view value;
  std::string_view help;
  // Throws std::invalid_argument with the cause.
  std::function<void(Options&, const std::string&)> apply;
};

std::span<const Flag> flag_table();

}  // namespace cumem
