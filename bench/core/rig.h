#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/core/gpu.h"
#include "bench/core/memory_table.h"
#include "bench/core/settings.h"
#include "memory/ring_schedule.h"

namespace cumem {

// The arrays of one case. Input i holds pattern(i).
struct Arrays {
  std::size_t bytes = 0;
  std::vector<Buffer*> inputs;
  Buffer* output = nullptr;

  [[nodiscard]] std::vector<Buffer*> all() const;
  // Writes those patterns with one thread, as an application would.
  void write_inputs() const;
};

struct ArraysRequest {
  const MemoryKind& memory;
  // Arrays are shared within one route only, since a route may leave advice or mappings on them.
  std::string_view route;
  std::size_t bytes;
  unsigned inputs;
  std::size_t output_bytes;  // 0 for none.
  Demand besides;
};

// What cases measure with: the GPU if there is one, CPU threads, and memory within the budgets.
class Rig {
 public:
  Rig(const Settings& settings, std::unique_ptr<Gpu> gpu, int numa_node);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] bool has_gpu() const { return gpu_ != nullptr; }
  // After a sticky error, for the host-only cases that are left.
  void lose_gpu() {
    drop_shared_arrays();
    gpu_.reset();
  }
  [[nodiscard]] const Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] ThreadTeam& team() { return team_; }
  [[nodiscard]] RingShape ring_shape(std::size_t arrays) const;
  [[nodiscard]] int populate_threads() const { return populate_threads_; }

  // Every case calls one of these two before it allocates. They throw Unsupported past a budget.
  void admit(const Demand& demand);
  // These arrays stay for the next case that asks for the same, since pinning is slow.
  Arrays shared_arrays(const ArraysRequest& request);
  void drop_shared_arrays() { shared_.clear(); }

  // Untimed, before a sample allocates that many arrays, or a ring: see cool_free_pages().
  void cool_pages_for(const MemoryKind& kind, std::size_t bytes, std::size_t arrays = 1);
  void cool_pages_for_ring(std::size_t ring_bytes);

  [[nodiscard]] BufferSpec spec(std::size_t bytes, Contents contents = {});
  // Acquired, and loaded with `contents`.
  [[nodiscard]] std::unique_ptr<Buffer> loaded(const MemoryKind& kind, std::size_t bytes,
                                               Contents contents);

 private:
  struct Shared {
    Demand demand;
    std::unique_ptr<Buffer> buffer;
  };
  [[nodiscard]] Limits limits() const;

  const Settings& settings_;
  std::unique_ptr<Gpu> gpu_;
  int numa_node_;
  std::size_t host_budget_;
  int cpus_;
  std::size_t cache_bytes_;
  ThreadTeam team_;
  int populate_threads_;
  std::string shared_key_;
  std::map<std::string, Shared> shared_;
};

}  // namespace cumem
