#pragma once

#include <span>
#include <string_view>

#include "bench/strategies/workload/workload.h"

namespace cumem {

// Something that a strategy or a call can require of a workload. The conditions are data, which the
// catalogue exports, so that the advice's estimates apply the same ones.
struct Feature {
  std::string_view name;
  // Alternatives such as "a|b+c". The workload must state every key of one of them.
  std::string_view when;
};

std::span<const Feature> features();
bool has_feature(const Workload& workload, std::string_view name);

}  // namespace cumem
