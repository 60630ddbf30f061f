#pragma once

#include "bench/harness/json.h"
#include "bench/harness/round.h"
#include "bench/platform/open_machine.h"

// What a worker sends to the process that started it.
namespace cumem {

CUMEM_JSON_FIELDS(MachineReport, context, gpu_problem)
CUMEM_JSON_FIELDS(Conditions, loop_seconds, memory_seconds, launch_seconds, queued_share,
                  stolen_share, gpu_megahertz, gpu_throttled)
CUMEM_JSON_FIELDS(Round, samples, shared_core_samples, shared_core_seconds, seconds, parts, spread,
                  latency_spread, batches, first_seconds, cpu_seconds, bytes, counters,
                  wall_seconds, cpu, conditions)
CUMEM_JSON_FIELDS(Outcome, status, message, round, poisoned_gpu)

}  // namespace cumem
