#include "bench/strategies/route_kind.h"

#include "bench/strategies/ring.h"

namespace cumem {

Demand RouteKind::ring_demand(const Machine& machine) const {
  return {.host = uses_ring ? machine.ring_shape().bytes() : 0};
}

Demand RouteKind::demand(const Machine& machine, std::size_t arrays, std::size_t bytes) const {
  return ring_demand(machine) + Demand{.device = mirrors_arrays ? bytes : 0} * arrays;
}

}  // namespace cumem
