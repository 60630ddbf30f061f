#include "bench/strategies/strategy.h"

#include "bench/platform/text.h"
#include "bench/strategies/named.h"

namespace cumem {

std::span<const Strategy> all_strategies() {
  static const std::vector<Strategy> strategies = [] {
    std::vector<Strategy> all;
    for (const MemoryKind& memory : memory_table()) {
      for (const Pairing& pairing : memory.routes) {
        const RouteKind& route = route_named(pairing.route);
        Calls setup = route.setup;
        setup.insert(setup.end(), pairing.setup.begin(), pairing.setup.end());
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
