#include "bench/strategies/workload/workload_strategy.h"

#include <algorithm>

#include "bench/platform/text.h"

namespace cumem {
namespace {

// Those that take the CPU's data to the GPU, the simplest first.
std::vector<const Strategy*> candidates() {
  std::vector<const Strategy*> all;
  for (const Strategy& one : all_strategies()) {
    if (one.route.crosses_link && !one.memory.from_file) all.push_back(&one);
  }
  std::ranges::stable_sort(all, {}, &Strategy::effort);
  return all;
}

std::vector<WorkloadStrategy> every_workload_strategy() {
  const std::vector<const Strategy*> strategies = candidates();
  // For a buffer that is kept, the cost of pinning does not count, so one kind stands for all.
  const Strategy& pinned = strategy_named("host_alloc/copy");
  std::vector<WorkloadStrategy> all;
  for (const bool new_buffers : {false, true}) {
    for (const Strategy* one : strategies) all.push_back({one, Source::kAny, new_buffers});
    for (const Strategy* one : strategies) {
      const bool bounces = &one->memory == &pinned.memory;
      if (bounces || one->memory.adopt) all.push_back({one, Source::kPageable, new_buffers});
      if (bounces) all.push_back({one, Source::kPageable, new_buffers, nullptr, true});
    }
    for (const FileLoader& loader : file_loaders()) {
      const bool is_plain = &loader == &file_loaders().front();
      all.push_back({is_plain ? &strategy_named("pageable/copy") : &pinned, Source::kFile,
                     new_buffers, &loader});
    }
  }
  return all;
}

}  // namespace

std::string WorkloadStrategy::name() const {
  if (loader != nullptr) return fmt::format("file/{}", loader->name);
  return strategy->name + (threaded ? "_threaded" : "");
}

std::string WorkloadStrategy::title() const {
  if (loader != nullptr) return std::string(loader->title);
  std::string holding(adopts() && memory().pinned ? "cudaHostRegister (heap)" : memory().title);
  if (bounces())
    holding += threaded ? " buffer filled by many threads" : " buffer filled by one thread";
  return fmt::format("{}, {}", holding, lower_case(route().title));
}

Needs WorkloadStrategy::needs() const {
  return loader != nullptr ? strategy->needs + loader->needs : strategy->needs;
}

bool WorkloadStrategy::suits(const Workload& workload) const {
  return workload.source == source && workload.new_buffers == new_buffers &&
         (workload.splits || !route().launches_in_chunks) &&
         !(is_zero_copy() && workload.only_transfers());
}

bool WorkloadStrategy::stalls() const {
  if (loader != nullptr) return loader->pins_file || (loader->window_bytes > 0 && new_buffers);
  return route().registers_pages || (renews() && !memory().on_heap && !memory().pooled);
}

LaneDemand WorkloadStrategy::demand(const Workload& workload, std::size_t file_bytes) const {
  const Demand input = loader != nullptr
                           ? Demand{.host = loader->pinned_bytes(file_bytes, workload.in_bytes)}
                           : memory().demand(workload.in_bytes);
  const Demand arrays = input + memory().output_kind().demand(workload.out_bytes);
  return {arrays + Demand{.host = bounces() ? workload.bytes() : 0,
                          .device = route().mirrors_arrays ? workload.bytes() : 0},
          memory().pinned ? arrays.host : 0};
}

std::span<const WorkloadStrategy> workload_strategies() {
  static const std::vector<WorkloadStrategy> strategies = every_workload_strategy();
  return strategies;
}

}  // namespace cumem
