#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bench/strategies/workload/workload_strategy.h"

namespace cumem {

// What the lanes of a case have in common. It outlives them.
struct LaneSpec {
  Machine& machine;
  const Workload& workload;
  const WorkloadStrategy& strategy;
  // Empty unless the inputs start in files. Each entry adds up to an input's size.
  std::vector<Shards> files = {};
  // Null unless the strategy uses one. It lasts from set_up() to tear_down().
  Copier* copier = nullptr;

  // Each of the workload's threads gets a share of the machine's, to fill a bounce buffer.
  [[nodiscard]] int fill_threads() const {
    return strategy.threaded ? std::max(1, machine.team().size() / workload.threads) : 1;
  }
};

// What one batch in flight needs: a stream, a route and its host arrays. One thread uses it, for
// batch after batch.
class Lane {
 public:
  using Launch = std::function<void(const Operands&, const Stream&)>;

  // Makes only what the application has already. Input i is pattern(seed + i), or that entry of
  // the files, modulo their number.
  Lane(const LaneSpec& spec, Launch launch, unsigned seed);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  // Gets what is kept from batch to batch, and lets go of it. They may be repeated.
  void set_up();
  void tear_down();
  void poison_device_arrays() const { route_->poison(); }

  // Gets what is new in each batch, fills it with the same input, and enqueues it. To check a
  // batch, `spoil` its output first. Returns the seconds for which it wrote the input.
  double start(bool spoil);
  // The two steps of that, for arrays that are kept. Files are read in the second.
  void fill(unsigned seed);
  void enqueue();
  [[nodiscard]] bool idle() const { return route_->idle(); }
  // Waits for the output, which lasts until release(), or for as long as its array is kept.
  ConstBytes finish();
  void release();

  // The host arrays. Mapped files are among them only from enqueue() to release().
  [[nodiscard]] const Arrays& arrays() const { return arrays_; }
  // The first one.
  [[nodiscard]] Contents input() const;

 private:
  struct Array {
    // The application's own, with Source::kPageable. It shares no page with another array.
    HeapMemory allocation;
    Bytes heap;
    std::unique_ptr<Buffer> buffer;
  };

  [[nodiscard]] ThreadTeam& team() { return own_team_ ? *own_team_ : spec_.machine.team(); }
  [[nodiscard]] const Shards& files_of(unsigned input) const {
    return spec_.files[(seed_ + input) % spec_.files.size()];
  }
  BufferSpec buffer_spec(std::size_t bytes);
  Array make_array(const MemoryKind& memory, std::size_t bytes, bool on_heap);
  void load_files(unsigned input);
  void map_file(unsigned input);
  void bounce(Bytes target, ConstBytes source);

  const LaneSpec& spec_;
  const Workload& workload_ = spec_.workload;
  const WorkloadStrategy& strategy_ = spec_.strategy;
  Launch launch_;
  unsigned seed_;
  unsigned inputs_ = workload_.in_bytes > 0 ? workload_.inputs : 0;
  int populate_threads_ = std::max(1, spec_.machine.populate_threads() / workload_.threads);
  // The workload's threads do not wait for each other's helpers.
  std::optional<ThreadTeam> own_team_;
  Stream stream_;
  // Empty if the inputs are files.
  std::vector<Array> in_;
  std::vector<std::unique_ptr<Buffer>> mapped_files_;
  Array out_;
  Arrays arrays_;
  PinnedMemory window_;
  std::unique_ptr<Route> route_;
};

}  // namespace cumem
