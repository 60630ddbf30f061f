#pragma once

#include <optional>

#include "bench/platform/machine.h"
#include "bench/strategies/buffer.h"

namespace cumem {

// What one sample times: from all arrays in host memory until the data has arrived.
class Operation {
 public:
  explicit Operation(const Machine& machine) : machine_(machine) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  // Untimed: puts pages back where a sample starts.
  virtual void reset() {}
  // Untimed: spoils its own device memory, where an earlier case's data could hide a missed copy.
  virtual void poison() const {}
  virtual void run() = 0;
  [[nodiscard]] virtual Counters counters() const { return {}; }

 protected:
  [[nodiscard]] const Gpu& gpu() const { return machine_.gpu(); }
  [[nodiscard]] const Stream& stream() const { return gpu().stream(); }

 private:
  const Machine& machine_;
};

// When one direction of a transfer ended. Events cost time, so only separate samples record them.
struct Arrival {
  Event event;
  bool wanted = false;
  bool recorded = false;
};

// An operation without a kernel: one array H2D, one array D2H, or both at once.
struct Transfer {
  struct Leg {
    Buffer* host;
    Buffer* device;
    Arrival* arrival = nullptr;

    // A route calls this after it has enqueued the leg.
    void arrives_on(const Stream& stream) const {
      if (arrival == nullptr || !arrival->wanted) return;
      arrival->event.record(stream);
      arrival->recorded = true;
    }
  };
  std::size_t bytes;
  std::optional<Leg> h2d;
  std::optional<Leg> d2h;
};

}  // namespace cumem
