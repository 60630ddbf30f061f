#include "bench/families/axes.h"

namespace cumem {
namespace {

template <class Row>
Axis axis_of(const char* name, std::span<const Row> table,
             const std::function<bool(const Row&)>& keep) {
  Axis axis{.name = name, .holds_strategies = true};
  for (const Row& row : table) {
    if (!keep || keep(row)) axis.values.push_back(axis_value(row));
  }
  return axis;
}

}  // namespace

Sizes usual_sizes(const Settings& settings) {
  return settings.sizes_or({4 * kKiB, 64 * kKiB, kMiB, 16 * kMiB, 256 * kMiB});
}

Sizes dense_sizes(const Settings& settings) {
  return settings.sizes_or({4 * kKiB, 64 * kKiB, 256 * kKiB, kMiB, 2 * kMiB, 4 * kMiB, 16 * kMiB,
                            64 * kMiB, 256 * kMiB});
}

FlagNames ring_flags(bool uses_ring) {
  return uses_ring ? FlagNames{"cumem_staging_threads", "cumem_staging_chunk"} : FlagNames{};
}

AxisValue axis_value(const MemoryKind& memory) {
  return {std::string(memory.name), &memory, memory.needs, !memory.works_without_gpu,
          memory.migrates_at_launch};
}

AxisValue axis_value(const Strategy& strategy) {
  return {strategy.name,
          &strategy,
          strategy.needs,
          true,
          strategy.memory.migrates_at_launch,
          ring_flags(strategy.route.uses_ring),
          strategy.memory.pinned || !strategy.route.crosses_link};
}

AxisValue axis_value(const WorkloadStrategy& strategy) {
  return {.text = strategy.name(),
          .value = strategy,
          .needs = strategy.needs(),
          .runs_last = strategy.memory().migrates_at_launch,
          .obeys = ring_flags(strategy.uses_copier())};
}

Axis memory_axis(const std::function<bool(const MemoryKind&)>& keep) {
  return axis_of("memory", memory_table(), keep);
}

Axis strategy_axis(const std::function<bool(const Strategy&)>& keep) {
  return axis_of(kStrategyAxis, all_strategies(), keep);
}

bool copies_pageable(const Strategy& strategy) {
  return strategy.memory.on_heap && (strategy.route.name == "copy" || strategy.route.uses_ring);
}

}  // namespace cumem
