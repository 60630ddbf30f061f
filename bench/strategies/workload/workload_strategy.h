#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/strategies/file_loaders.h"
#include "bench/strategies/strategy.h"
#include "bench/strategies/workload/workload.h"

namespace cumem {

// What one lane holds at most, without a Copier.
struct LaneDemand {
  Demand memory;
  std::size_t pinned = 0;
};

// A strategy as it runs the workloads of one source, with reused or with new buffers.
struct WorkloadStrategy {
  // It holds and moves the host arrays. With a loader, that is the output alone.
  const Strategy* strategy;
  Source source;
  bool new_buffers;
  // For Source::kFile. Without one, the memory kind maps the files.
  const FileLoader* loader = nullptr;
  // Many threads copy to and from the bounce buffers, and not one.
  bool threaded = false;
  // A stated workload does not time the buffers that it keeps, so there one pinned kind stands for
  // all. A job does, and so has these strategies too.
  bool job_only = false;

  [[nodiscard]] const MemoryKind& memory() const { return strategy->memory; }
  [[nodiscard]] const RouteKind& route() const { return strategy->route; }
  [[nodiscard]] const MemoryKind& output_kind() const {
    return maps_files() ? memory_named("register_anon") : memory().output_kind();
  }

  // "host_alloc/copy"
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Needs needs() const;
  // The features that a workload must have.
  [[nodiscard]] std::vector<std::string_view> requirements() const;
  [[nodiscard]] bool suits(const Workload& workload) const;

  // It uses the application's pageable arrays themselves.
  [[nodiscard]] bool adopts() const { return source == Source::kPageable && memory().adopt; }
  // It copies them to and from bounce buffers, which it keeps.
  [[nodiscard]] bool bounces() const { return source == Source::kPageable && !adopts(); }
  // Each batch maps its input, which is one file, and the kernel reads it there.
  [[nodiscard]] bool maps_files() const { return memory().from_file; }
  [[nodiscard]] bool bypasses_cache() const { return loader != nullptr && loader->bypasses_cache; }
  // Each batch acquires and releases the host arrays.
  [[nodiscard]] bool renews() const { return new_buffers && !bounces() && source != Source::kFile; }
  // Its new arrays are the same pages each time, so the GPU would skip work that an application's
  // new arrays cost.
  [[nodiscard]] bool reuses_mappings() const {
    return new_buffers && adopts() && !memory().pinned && is_zero_copy();
  }
  // Plain cudaMemcpy.
  [[nodiscard]] bool is_baseline() const {
    return loader != nullptr ? loader == &file_loaders().front()
                             : strategy->name == "pageable/copy";
  }
  // Each batch makes a call that waits for every running kernel.
  [[nodiscard]] bool stalls() const;
  [[nodiscard]] bool is_zero_copy() const { return !route().passes_on_device; }
  [[nodiscard]] bool uses_copier() const {
    return loader != nullptr ? loader->uses_ring : route().uses_ring;
  }

  // `file_bytes` is the largest file's size.
  [[nodiscard]] LaneDemand demand(const Workload& workload, std::size_t file_bytes) const;
};

// They follow from the tables of memory kinds, routes and loaders. The simplest to write is first.
std::vector<WorkloadStrategy> strategies_for(Source source, bool new_buffers);

// Those for every source and both kinds of buffers, unless they are for jobs only.
std::span<const WorkloadStrategy> workload_strategies();

}  // namespace cumem
