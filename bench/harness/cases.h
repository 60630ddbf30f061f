#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/estimate.h"
#include "bench/harness/family.h"

namespace cumem {

// A family at one point.
struct Case {
  const Family* family = nullptr;
  Point point;
  std::string name;
  // The parts of the name that set it apart from the other strategies.
  std::string strategy_name;
  // The `key:value` parts, which it has in common with them.
  std::string conditions;
  Needs needs;
  bool needs_gpu = true;
  bool runs_last = false;
  bool shares_memory = false;
  // Cases of one group are measured close in time, so that drift cancels among them.
  std::string group;
  // Cases with the same key follow each other, and only the first pays for their memory.
  std::string memory_key;
  // Cases with the same key are similar, so the variance of their rounds is pooled.
  std::string pool;
  Bound bound = Bound::kCpu;
  // Those of its axis values.
  FlagNames obeys;
};
using Cases = std::vector<Case>;
using Names = std::vector<std::string>;

// Names cost far less than cases, so a filter sees them first.
struct Listing {
  Names names;
  // Combinations that are no case, of the families that say why.
  Names left_out;
};

// Both throw UsageError for a family's flag that makes no sense, and for too many combinations.
Listing listing_of(std::span<const Family> families, const Settings& settings);
Cases cases_of(std::span<const Family> families, const Settings& settings,
               const std::function<bool(const std::string& name)>& keep = {});

}  // namespace cumem
