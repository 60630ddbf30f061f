#pragma once

#include "bench/platform/counters.h"
#include "bench/platform/machine.h"
#include "memory/staging_ring.h"

namespace cumem {

// A ring for `arrays` arrays of `bytes`, no larger than they can use.
inline StagingRing ring_for(const Machine& machine, std::size_t arrays, std::size_t bytes) {
  return {machine.ring_shape(arrays).fitted_to(bytes), arrays};
}

inline std::size_t ring_bytes_for(const Machine& machine, std::size_t arrays, std::size_t bytes) {
  return StagingRing::pinned_bytes(machine.ring_shape(arrays).fitted_to(bytes), arrays);
}

inline Counters ring_counters(const StagingRing& ring) {
  return {{"staging_threads", ring.shape().threads},
          {"chunk_bytes", static_cast<double>(ring.shape().chunk_bytes)},
          {"ring_bytes", static_cast<double>(ring.pinned_bytes())}};
}

}  // namespace cumem
