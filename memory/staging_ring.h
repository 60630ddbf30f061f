#pragma once

#include <list>

#include "cumem/pinned_buffer.h"
#include "memory/ring_schedule.h"
#include "memory/stream.h"

namespace cumem {

// Moves pageable memory, or a file, at close to the speed of pinned memory: threads copy it through
// a pinned ring while the GPU moves what they copied before. It belongs to the context that is
// current when it is made, and serves one pass at a time.
class StagingRing final : private Fences {
 public:
  StagingRing(const RingShape& shape, ThreadTeam& team)
      : memory_(shape.bytes(), {.cpus = shape.threads}), schedule_(memory(), *this, team) {}

  // Until the ring is idle, each pass must be on the same stream.
  void run(const RingPass& pass, cudaMemcpyKind kind, cudaStream_t stream);
  [[nodiscard]] bool idle() { return schedule_.idle(); }

  [[nodiscard]] Bytes memory() const { return {memory_.data(), memory_.size()}; }
  // For when the context has been destroyed, and its events with it.
  void abandon();

 private:
  void push() override;
  bool pop() override;

  PinnedBuffer memory_;
  RingSchedule schedule_;
  cudaStream_t stream_ = nullptr;
  std::list<Event> recorded_;
  std::list<Event> spare_;
};

}  // namespace cumem
