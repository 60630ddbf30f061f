#include "bench/platform/link_grid.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "memory/allocation.h"

namespace cumem {

double rough_link_rate(Bytes device, const Stream& stream) {
  constexpr int kCopies = 5;
  const std::size_t bytes = std::min(device.size(), 8 * kMiB);
  const PinnedMemory host = allocate_pinned(bytes, cudaHostAllocDefault);
  const Event start;
  const Event stop;
  double fastest = std::numeric_limits<double>::infinity();
  for (int copy = 0; copy < kCopies; ++copy) {
    start.record(stream);
    stream.copy_to_device(device.data(), host.get(), bytes);
    stop.record(stream);
    fastest = std::min(fastest, stop.seconds_since(start));
  }
  return static_cast<double>(bytes) / fastest;
}

int blocks_to_fill(double link_bytes_per_second, int multiprocessors) {
  constexpr double kGen5BytesPerSecond = 64e9;
  constexpr double kGen5Blocks = 16;
  const double steps = std::max(1.0, std::ceil(link_bytes_per_second / kGen5BytesPerSecond));
  return static_cast<int>(std::min<double>(steps * kGen5Blocks, multiprocessors));
}

}  // namespace cumem
