#pragma once

#include <optional>
#include <vector>

#include "bench/platform/gpu.h"
#include "bench/platform/nvml.h"
#include "bench/platform/stopwatch.h"

namespace cumem {

// What else the machine was doing during a stretch of measuring. Unknown figures are 0.
struct Conditions {
  // Short reference measurements, whose work never changes: the CoreFinder's loop, a read from
  // memory, and an empty kernel.
  double loop_seconds = 0;
  double memory_seconds = 0;
  double launch_seconds = 0;
  // Shares of the stretch: this thread stood ready while another had its CPU; the hypervisor gave
  // an average CPU to another guest.
  double queued_share = 0;
  double stolen_share = 0;
  int gpu_megahertz = 0;
  bool gpu_throttled = false;
};

class ConditionWatch {
 public:
  // `gpu` is null without one.
  explicit ConditionWatch(const Gpu* gpu);

  void start();
  // Fills in all but the loop, in a fraction of a millisecond. Launches a kernel on `gpu`, if any.
  void stop(const Gpu* gpu, Conditions& conditions);

 private:
  std::optional<Nvml> nvml_;
  std::vector<std::byte> block_;
  Stopwatch stretch_;
  double queued_seconds_ = 0;
  double stolen_seconds_ = 0;
  Stopwatch since_nvml_;
  int gpu_megahertz_ = 0;
  bool gpu_throttled_ = false;
};

}  // namespace cumem
