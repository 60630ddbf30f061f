#pragma once

#include "bench/harness/cases.h"
#include "bench/harness/options.h"

namespace cumem {

// For --cumem_turns: measures one round for each line of standard input, and is idle in between, so
// that a caller can alternate two programs. docs/formats.md has the lines. Never touches CUDA
// itself, and a worker that crashes or hangs fails one turn.
void take_turns(const Options& options, const Cases& cases);

}  // namespace cumem
