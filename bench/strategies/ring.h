#pragma once

#include "bench/platform/counters.h"
#include "bench/platform/machine.h"
#include "cumem/copier.h"

namespace cumem {

// With the library's defaults, but for the staging flags.
Copier copier_for(const Machine& machine);
Counters ring_counters(const CopierState& state);

}  // namespace cumem
