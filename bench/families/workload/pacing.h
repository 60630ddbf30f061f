#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bench/strategies/workload/workload.h"

// When a workload's batches start, and what their times come to. Times are seconds into a sample.
namespace cumem {

// Which batches one thread takes in a sample.
struct Pace {
  std::size_t in_flight = 1;
  std::size_t least_batches = 1;
  // It starts further ones until then.
  double until = 0;
  // Without it, a batch arrives as soon as there is room for it.
  std::optional<double> period;
  double first_arrival = 0;
};

// For a workload with a rate. Below one batch a second, most of the idle time is left out.
double measured_period(const Workload& workload);

Pace pace_of(const Workload& workload, int thread);

// What a thread drives. A lane is a number below Pace::in_flight.
class ThreadLanes {
 public:
  ThreadLanes() = default;
  ThreadLanes(const ThreadLanes&) = delete;
  ThreadLanes& operator=(const ThreadLanes&) = delete;
  virtual ~ThreadLanes() = default;

  virtual double now() = 0;
  virtual void wait_until(double time) = 0;

  virtual void start(std::size_t lane) = 0;
  // Whether finish() need not wait for the GPU.
  virtual bool is_ready(std::size_t lane) = 0;
  // Returns when the output has been read.
  virtual void finish(std::size_t lane) = 0;
  virtual void release(std::size_t lane) = 0;
};

struct BatchTimes {
  // As scheduled, however late the thread then came to it.
  double arrived = 0;
  double finished = 0;
  double released = 0;

  [[nodiscard]] double latency() const { return finished - arrived; }
};
using ThreadTimes = std::vector<BatchTimes>;

ThreadTimes drive(ThreadLanes& lanes, const Pace& pace);

struct SampleFigures {
  // What strategies are ranked by: with a rate the mean latency, and else the time a batch.
  double seconds = 0;
  double batches_per_second = 0;
  std::vector<double> latencies;
  std::size_t missed_deadlines = 0;
};

SampleFigures figures_of(const std::vector<ThreadTimes>& threads, const Workload& workload);

}  // namespace cumem
