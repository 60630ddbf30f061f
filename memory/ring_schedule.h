#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "memory/bytes.h"
#include "memory/chunks.h"
#include "memory/ring_shape.h"
#include "memory/thread_team.h"

// The CPU side of a staging ring: who copies what, and when its memory may be used again.
// It knows nothing of CUDA, so that ThreadSanitizer can run it anywhere.
namespace cumem {

// One transfer through the ring. Each step gets a part of the transfer, and its place in the ring.
struct RingPass {
  using Step = std::function<void(std::byte* staged, Chunk part)>;

  std::size_t bytes;
  // Between the host's data and the ring, on any thread.
  Step copy;
  // Between the ring and the device, on the caller's thread. It does not wait for the GPU.
  Step enqueue;
  // Its pieces are a multiple of 4 KiB.
  ThreadTeam::Division division;
  // To the host: work that must come before the first `copy`. The GPU fills the ring meanwhile.
  std::function<void()> prepare_target = {};
};

// A queue of points in the GPU's work, which it passes in order.
class Fences {
 public:
  virtual ~Fences() = default;
  // Adds one after all that has been enqueued.
  virtual void push() = 0;
  // Removes the oldest, if the GPU has passed it.
  virtual bool pop() = 0;
};

// A circular buffer. Each pass starts where the one before ended, which may still be in flight.
// After an exception the GPU must finish what was enqueued before the ring is used again.
class RingSchedule {
 public:
  RingSchedule(Bytes memory, Fences& fences, ThreadTeam& team)
      : memory_(memory), fences_(fences), team_(team) {}

  // Returns when the last chunk is enqueued.
  void to_device(const RingPass& pass);
  // Returns when the last piece is copied.
  void to_host(const RingPass& pass);
  // Whether the GPU is done with all of the memory.
  [[nodiscard]] bool idle();

 private:
  class Run;

  void retire();

  Bytes memory_;
  Fences& fences_;
  ThreadTeam& team_;
  // Positions count the bytes that have gone round. The GPU is done with those before `retired_`.
  std::deque<std::size_t> fenced_;
  std::size_t retired_ = 0;
};

}  // namespace cumem
