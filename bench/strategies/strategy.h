#pragma once

#include <span>
#include <string>

#include "bench/strategies/memory_kind.h"
#include "bench/strategies/route_kind.h"

namespace cumem {

// A memory kind with one of its routes.
struct Strategy {
  // "host_alloc/zero_copy"
  std::string name;
  const MemoryKind& memory;
  const RouteKind& route;
  Needs needs;
  // The route's, and those of this pair alone.
  Calls setup;

  [[nodiscard]] int effort() const {
    return memory.effort + route.effort + static_cast<int>(setup.size() - route.setup.size());
  }

  // Strategies with the same key can use each other's arrays. A route may leave advice or mappings
  // on memory that is not pinned.
  [[nodiscard]] std::string arrays_key() const {
    return memory.pinned ? std::string(memory.name) : name;
  }
};

std::span<const Strategy> all_strategies();
const Strategy& strategy_named(std::string_view name);

}  // namespace cumem
