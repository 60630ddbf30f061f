#pragma once

#include <span>
#include <string>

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
  // For Source::kFile.
  const FileLoader* loader = nullptr;
  // Many threads copy to and from the bounce buffers, and not one.
  bool threaded = false;

  [[nodiscard]] const MemoryKind& memory() const { return strategy->memory; }
  [[nodiscard]] const RouteKind& route() const { return strategy->route; }

  // "host_alloc/copy"
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Needs needs() const;
  [[nodiscard]] bool suits(const Workload& workload) const;

  // It uses the application's pageable arrays themselves.
  [[nodiscard]] bool adopts() const { return source == Source::kPageable && memory().adopt; }
  // It copies them to and from pinned bounce buffers, which it keeps.
  [[nodiscard]] bool bounces() const { return source == Source::kPageable && !adopts(); }
  // Each batch acquires and releases the host arrays.
  [[nodiscard]] bool renews() const { return new_buffers && !bounces() && loader == nullptr; }
  // Plain cudaMemcpy.
  [[nodiscard]] bool is_baseline() const { return strategy->name == "pageable/copy"; }
  // Each batch makes a call that waits for every running kernel.
  [[nodiscard]] bool stalls() const;
  [[nodiscard]] bool is_zero_copy() const { return !route().passes_on_device; }
  [[nodiscard]] bool uses_copier() const {
    return loader != nullptr ? loader->uses_ring : route().uses_ring;
  }

  // `file_bytes` is the largest file's size.
  [[nodiscard]] LaneDemand demand(const Workload& workload, std::size_t file_bytes) const;
};

// They follow from the tables of memory kinds, routes and loaders. Of those that suit one workload,
// the simplest to write comes first.
std::span<const WorkloadStrategy> workload_strategies();

}  // namespace cumem
