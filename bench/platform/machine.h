#pragma once

#include <any>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "bench/platform/budget.h"
#include "bench/platform/gpu.h"
#include "memory/file.h"
#include "memory/ring_shape.h"
#include "memory/thread_team.h"

namespace cumem {

// How much of the machine to use. What is left empty is derived from it.
struct MachineSettings {
  int device = 0;
  std::optional<int> numa_node;
  std::optional<std::size_t> host_budget;
  std::size_t managed_budget = kGiB;
  std::filesystem::path scratch;
  std::optional<int> staging_threads;
  std::optional<std::size_t> staging_chunk_bytes;
  std::optional<int> populate_threads;
  std::optional<int> link_blocks;
};

// What cases measure with: the GPU if there is one, CPU threads, and memory within the budgets.
class Machine {
 public:
  Machine(const MachineSettings& settings, std::unique_ptr<Gpu> gpu, int numa_node);

  [[nodiscard]] bool has_gpu() const { return gpu_ != nullptr; }
  [[nodiscard]] const Gpu& gpu() const { return *gpu_; }
  // After a sticky error, for the host-only cases that are left.
  void lose_gpu() {
    drop_kept();
    gpu_.reset();
  }

  [[nodiscard]] int numa_node() const { return numa_node_; }
  [[nodiscard]] ThreadTeam& team() { return team_; }
  [[nodiscard]] int populate_threads() const { return populate_threads_; }
  [[nodiscard]] const MachineSettings& settings() const { return settings_; }
  [[nodiscard]] RingShape ring_shape() const;

  // Every case calls this before it allocates. Drops what was kept; past a budget, throws
  // Unsupported.
  void admit(const Demand& demand);
  [[nodiscard]] bool has_room_for(const Demand& demand) const;

  // The one thing that a case may leave for the next, since pinning is slow. It starts empty
  // whenever the key changes.
  template <class Kept>
  Kept& kept(const std::string& key) {
    if (std::exchange(kept_key_, key) != key || !kept_.has_value()) {
      kept_ = std::make_shared<Kept>();
    }
    return *std::any_cast<std::shared_ptr<Kept>>(kept_);
  }
  void drop_kept() { kept_.reset(); }

  // A file on the scratch disk. Writing one is slow, so cases that give the same `key` and size
  // share it; with no key it is the caller's alone.
  std::shared_ptr<const File> scratch_file(const std::string& key, std::size_t bytes,
                                           const Contents& contents);

 private:
  [[nodiscard]] Limits limits() const;

  MachineSettings settings_;
  std::unique_ptr<Gpu> gpu_;
  int numa_node_;
  std::size_t host_budget_;
  int cpus_;
  std::size_t cache_bytes_;
  ThreadTeam team_;
  int populate_threads_;
  std::map<std::pair<std::string, std::size_t>, std::shared_ptr<const File>> files_;
  std::string kept_key_;
  std::any kept_;
};

}  // namespace cumem
