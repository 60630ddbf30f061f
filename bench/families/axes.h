#pragma once

#include <functional>

#include "bench/harness/family.h"
#include "bench/strategies/workload/workload_strategy.h"

// The axes that several families have, and a point's place on them.
namespace cumem {

Sizes usual_sizes(const Settings& settings);
// For the CPU's costs, which bend where caches fill, threads join in and huge pages begin.
Sizes dense_sizes(const Settings& settings);

// Those of the staging ring, for a case that uses one.
FlagNames ring_flags(bool uses_ring);

AxisValue axis_value(const MemoryKind& memory);
AxisValue axis_value(const Strategy& strategy);
AxisValue axis_value(const WorkloadStrategy& strategy);

// Of those that `keep` accepts; with none given, of all.
Axis memory_axis(const std::function<bool(const MemoryKind&)>& keep = {});
Axis strategy_axis(const std::function<bool(const Strategy&)>& keep = {});

// By cudaMemcpyAsync or by the library.
bool copies_pageable(const Strategy& strategy);

inline constexpr const char* kStrategyAxis = "memory/route";

inline const MemoryKind& memory_of(const Point& point) {
  return *point.get<const MemoryKind*>("memory");
}
inline const Strategy& strategy_of(const Point& point) {
  return *point.get<const Strategy*>(kStrategyAxis);
}

}  // namespace cumem
