#pragma once

#include <memory>
#include <optional>

#include "bench/strategies/workload/batch_kernel.h"
#include "bench/strategies/workload/workload_strategy.h"

namespace cumem {

// What the lanes of a case have in common. It outlives them.
struct LaneSpec {
  Machine& machine;
  const Workload& workload;
  const WorkloadStrategy& strategy;
  const BatchKernel& kernel;
  // Null unless the strategy uses one.
  Copier* copier = nullptr;
  // Empty unless the input starts in files. They add up to its size.
  Shards shards = {};

  // Each of the workload's threads gets a share of the machine's, to fill a bounce buffer.
  [[nodiscard]] int fill_threads() const {
    return strategy.threaded ? std::max(1, machine.team().size() / workload.threads) : 1;
  }
};

// What one batch in flight needs: a stream, a route and its host arrays. One thread uses it, for
// batch after batch.
class Lane {
 public:
  // The input is the files, or else pattern(seed).
  Lane(const LaneSpec& spec, unsigned seed);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  // Gets what is new in each batch, and enqueues it. To check a batch, `spoil` its output first.
  // Returns the seconds for which it wrote the input.
  double start(bool spoil);
  [[nodiscard]] bool idle() const { return route_->idle(); }
  // Waits for the output, which lasts until release().
  ConstBytes finish();
  // Before release(): throws unless the host arrays are what their kind says.
  void prove() const { static_cast<void>(arrays_.prove()); }
  void release();

  // The same for every batch.
  [[nodiscard]] Contents input() const;
  // Of every batch so far.
  [[nodiscard]] std::uint64_t digest() const;

 private:
  struct Array {
    // The application's own, with Source::kPageable. It shares no page with another array.
    HeapMemory allocation;
    Bytes heap;
    std::unique_ptr<Buffer> buffer;
  };

  [[nodiscard]] ThreadTeam& team() { return own_team_ ? *own_team_ : spec_.machine.team(); }
  Array make_array(const MemoryKind& memory, std::size_t bytes);
  void acquire();
  void load_files();
  void bounce(Bytes target, ConstBytes source);

  const LaneSpec& spec_;
  const Workload& workload_ = spec_.workload;
  const WorkloadStrategy& strategy_ = spec_.strategy;
  unsigned seed_;
  int populate_threads_ = std::max(1, spec_.machine.populate_threads() / workload_.threads);
  // The workload's threads do not wait for each other's helpers.
  std::optional<ThreadTeam> own_team_;
  Stream stream_;
  DeviceMemory digest_ = allocate_device(sizeof(std::uint64_t));
  Array in_;
  Array out_;
  Arrays arrays_;
  PinnedMemory window_;
  std::unique_ptr<Route> route_;
};

}  // namespace cumem
