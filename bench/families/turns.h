#pragma once

#include "bench/strategies/kernel_run.h"
#include "bench/strategies/strategy.h"

namespace cumem {

// In an application the CPU and the GPU take turns on the arrays, and each finds them in the
// other's caches. These counters say what that costs, from a few samples of their own. The inputs
// keep their contents. Empty for arrays too large for it to matter, and for files.
Counters costs_of_taking_turns(Machine& machine, const Strategy& strategy, KernelRun& run,
                               const KernelCall& call);

}  // namespace cumem
