#include "bench/strategies/ring.h"

namespace cumem {

Copier copier_for(const Machine& machine) {
  const MachineSettings& settings = machine.settings();
  return Copier({.cpus = settings.staging_threads.value_or(0),
                 .ring_bytes = RingShape::kChunks * settings.staging_chunk_bytes.value_or(0)});
}

Counters ring_counters(const CopierState& state) {
  return {{"staging_threads", state.threads},
          {"chunk_bytes", static_cast<double>(state.chunk_bytes)},
          {"ring_bytes", static_cast<double>(state.pinned_bytes)}};
}

}  // namespace cumem
