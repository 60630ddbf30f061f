#pragma once

#include <functional>
#include <optional>

#include "bench/platform/device_info.h"
#include "kernels/stream_kernels.h"
#include "memory/allocation.h"
#include "memory/stream.h"

namespace cumem {

// The open device, with what every case needs on it.
class Gpu {
 public:
  // Without `link_blocks`, it measures PCIe to choose them.
  explicit Gpu(int ordinal, std::optional<int> link_blocks = {});

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  // The case's stream.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] kernels::ReductionState* reduction() const;
  // For a Launch. Few saturate PCIe, and more only slow the kernels beside them.
  [[nodiscard]] int multiprocessors_for(kernels::Reach reach) const {
    return reach == kernels::Reach::kLink ? link_blocks_ : info_.multiprocessors;
  }

  void empty_l2() const;
  void reset_reduction() const;

  // Brackets the kernel that `launch` puts on stream() with events; kernel_seconds() reads them.
  void time_kernel(const std::function<void()>& launch) const;
  [[nodiscard]] double kernel_seconds() const { return stop_.seconds_since(start_); }

 private:
  DeviceInfo info_;
  Stream stream_;
  // Apart, because without concurrent managed access a launch drags along its stream's memory.
  Stream sweep_stream_;
  Event start_;
  Event stop_;
  std::size_t sweep_bytes_;
  DeviceMemory sweep_memory_;
  DeviceMemory reduction_;
  int link_blocks_;
};

}  // namespace cumem
