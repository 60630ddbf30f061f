#pragma once

#include "bench/strategies/workload/workload_strategy.h"

namespace cumem {

// The calls that an application makes to get what a Lane does: once, and for each batch.
struct Recipe {
  Calls setup;
  Calls batch;
};

Recipe recipe_of(const WorkloadStrategy& strategy);

}  // namespace cumem
