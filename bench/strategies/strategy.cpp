#include "bench/strategies/strategy.h"

#include <algorithm>

#include "bench/platform/text.h"

namespace cumem {

std::span<const Strategy> all_strategies() {
  static const std::vector<Strategy> strategies = [] {
    std::vector<Strategy> all;
    for (const MemoryKind& memory : memory_table()) {
      std::vector<Pairing> pairings = memory.routes;
      for (const RouteKind& route : route_table()) {
        if (std::ranges::count(route.memories, memory.name) > 0) pairings.push_back({route.name});
      }
      for (const Pairing& pairing : pairings) {
        const RouteKind& route = route_named(pairing.route);
        Calls setup = route.setup;
        append(setup, pairing.setup);
        all.push_back({fmt::format("{}/{}", memory.name, route.name), memory, route,
                       memory.needs + route.needs + pairing.needs, setup});
      }
    }
    return all;
  }();
  return strategies;
}

const Strategy& strategy_named(std::string_view name) { return row_named(all_strategies(), name); }

}  // namespace cumem
