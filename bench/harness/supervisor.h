#pragma once

#include "bench/harness/recorder.h"

namespace cumem {

// Measures pass after pass, each in a fresh worker process, until the schedule is done, the time
// budget is spent or a signal asks to stop. A worker that dies, overruns or loses the GPU fails one
// case, and a new one takes the rest. Never touches CUDA itself.
void supervise(const Options& options, Recorder& recorder);

// The same passes in this process, for profilers and debuggers.
void measure_in_process(const Options& options, Recorder& recorder);

}  // namespace cumem
