#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "bench/families/workload/pacing.h"
#include "bench/strategies/workload/batch_kernel.h"
#include "bench/strategies/workload/lane.h"

namespace cumem {

// A workload's threads with their lanes.
class WorkloadThreads {
 public:
  struct Timings {
    std::vector<ThreadTimes> times;
    // Over all batches.
    double write_seconds = 0;
    double read_seconds = 0;
  };

  WorkloadThreads(LaneSpec spec, const BatchKernel& kernel);
  WorkloadThreads(const WorkloadThreads&) = delete;
  WorkloadThreads& operator=(const WorkloadThreads&) = delete;

  // Thread t takes the batches of pace(t), and all start at one moment. With `checks`, each output
  // is poisoned before its batch and compared in full after it, which no time should include.
  Timings run(const std::function<Pace(int thread)>& pace, bool checks = false);

  // Throws unless every batch so far saw all of its input.
  void verify_digests() const;

 private:
  struct UsedLane {
    // The kernel adds to it in every batch.
    DeviceMemory digest;
    std::unique_ptr<Lane> lane;
    std::uint64_t batches = 0;
    // Of the output, which is the same in every batch.
    std::optional<std::uint32_t> checksum = {};
  };
  class RealLanes;

  const LaneSpec spec_;
  const BatchKernel& kernel_;
  std::vector<UsedLane> lanes_;
};

}  // namespace cumem
