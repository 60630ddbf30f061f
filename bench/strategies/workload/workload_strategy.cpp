#include "bench/strategies/workload/workload_strategy.h"

#include <algorithm>

#include "bench/platform/text.h"
#include "bench/strategies/workload/features.h"

namespace cumem {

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

std::vector<std::string_view> WorkloadStrategy::requirements() const {
  std::vector<std::string_view> all;
  if (is_zero_copy()) all.emplace_back("kernel");
  if (route().launches_in_chunks) all.emplace_back("split");
  // With cached files it would still read the disk.
  if (bypasses_cache()) all.emplace_back("cold");
  return all;
}

bool WorkloadStrategy::suits(const Workload& workload) const {
  return workload.source == source && workload.new_buffers == new_buffers &&
         std::ranges::all_of(requirements(),
                             [&](std::string_view name) { return has_feature(workload, name); });
}

bool WorkloadStrategy::stalls() const {
  if (loader != nullptr) return loader->pins_file || (loader->window_bytes > 0 && new_buffers);
  return maps_files() || route().registers_pages ||
         (renews() && !memory().on_heap && !memory().pooled);
}

LaneDemand WorkloadStrategy::demand(const Workload& workload, std::size_t file_bytes) const {
  const Demand input = loader != nullptr
                           ? Demand{.host = loader->pinned_bytes(file_bytes, workload.in_bytes)}
                           : memory().demand(workload.in_bytes) * workload.inputs;
  const Demand arrays = input + output_kind().demand(workload.out_bytes);
  const std::size_t heap = workload.bytes() - (workload.output_on_heap ? 0 : workload.out_bytes);
  return {arrays + Demand{.host = bounces() ? heap : 0,
                          .device = route().mirrors_arrays ? workload.bytes() : 0},
          memory().pinned ? arrays.host : 0};
}

std::vector<WorkloadStrategy> strategies_for(Source source, bool new_buffers) {
  std::vector<WorkloadStrategy> candidates;
  for (const Strategy& one : all_strategies()) {
    if (one.route.crosses_link) candidates.push_back({&one, source, new_buffers});
  }
  std::ranges::stable_sort(candidates, {},
                           [](const WorkloadStrategy& one) { return one.strategy->effort(); });

  const MemoryKind& pinned = memory_named("host_alloc");
  std::vector<WorkloadStrategy> all;
  for (const FileLoader& loader : file_loaders()) {
    const bool is_plain = &loader == &file_loaders().front();
    const MemoryKind& usual_output = is_plain ? memory_named("pageable") : pinned;
    for (WorkloadStrategy one : candidates) {
      if (source != Source::kFile || one.route().name != "copy") continue;
      one.loader = &loader;
      one.job_only = &one.memory() != &usual_output;
      all.push_back(one);
    }
  }
  for (WorkloadStrategy one : candidates) {
    if (one.maps_files() != (source == Source::kFile)) continue;
    one.job_only = one.bounces() && &one.memory() != &pinned;
    all.push_back(one);
    one.threaded = true;
    if (one.bounces() && !one.job_only) all.push_back(one);
  }
  return all;
}

std::span<const WorkloadStrategy> workload_strategies() {
  static const std::vector<WorkloadStrategy> strategies = [] {
    std::vector<WorkloadStrategy> all;
    for (const bool new_buffers : {false, true}) {
      for (const Source source : kSources) {
        for (const WorkloadStrategy& one : strategies_for(source, new_buffers)) {
          if (!one.job_only) all.push_back(one);
        }
      }
    }
    return all;
  }();
  return strategies;
}

}  // namespace cumem
