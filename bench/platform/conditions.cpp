#include "bench/platform/conditions.h"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "bench/platform/statistics.h"
#include "kernels/probes.h"
#include "memory/bytes.h"
#include "memory/cold_copy.h"

namespace cumem {
namespace {

constexpr std::size_t kBlockBytes = 128 * kKiB;
constexpr double kSecondsBetweenNvmlCalls = 0.1;

// The number at `position`, counted from 0, on the first line of a file in /proc.
double number_at(const char* path, int position) {
  std::ifstream file(path);
  std::string skipped;
  for (int i = 0; i < position; ++i) file >> skipped;
  double number = 0;
  file >> number;
  return number;
}

double waited_seconds() { return number_at("/proc/thread-self/schedstat", 1) * 1e-9; }

double stolen_seconds_per_cpu() {
  static const auto ticks_a_second =
      static_cast<double>(sysconf(_SC_CLK_TCK) * sysconf(_SC_NPROCESSORS_ONLN));
  return number_at("/proc/stat", 8) / ticks_a_second;
}

template <class Sample>
double median_of_three(Sample sample) {
  return median({sample(), sample(), sample()});
}

// Several chains at once, so that it slows down when the core's other hardware thread is busy.
void compute() {
  std::array<std::uint64_t, 4> chains = {1, 2, 3, 4};
  for (int step = 0; step < 8192; ++step) {
#pragma GCC unroll 4
    for (std::uint64_t& chain : chains) {
      chain += chain >> 3U;
      asm volatile("" : "+r"(chain));
    }
  }
}

double seconds_to_read_from_memory(Bytes block) {
  const Bytes cold = block.last(kBlockBytes);
  copy_to_cold(cold.data(), block.data(), kBlockBytes);
  return seconds_of([&] { std::memcpy(block.data(), cold.data(), kBlockBytes); });
}

void launch_and_wait(const Gpu& gpu) {
  CUMEM_CUDA(kernels::spin, 0, nullptr, gpu.stream().get());
  gpu.stream().synchronize();
}

}  // namespace

ConditionWatch::ConditionWatch(const Gpu* gpu) : block_(2 * kBlockBytes) {
  if (gpu != nullptr) nvml_.emplace(gpu->info().pci_address);
}

void ConditionWatch::start() {
  waited_seconds_ = waited_seconds();
  stolen_seconds_ = stolen_seconds_per_cpu();
  stretch_.lap();
}

Conditions ConditionWatch::stop(const Gpu* gpu) {
  const double waited = waited_seconds() - waited_seconds_;
  const double seconds = stretch_.seconds();
  last_.waited_share = waited / seconds;
  last_.stolen_share = (stolen_seconds_per_cpu() - stolen_seconds_) / seconds;
  last_.cpu = sched_getcpu();
  last_.compute_seconds = median_of_three([] { return seconds_of(compute); });
  last_.memory_seconds = median_of_three([this] { return seconds_to_read_from_memory(block_); });
  last_.launch_seconds = gpu == nullptr ? 0 : median_of_three([gpu] {
    return seconds_of([gpu] { launch_and_wait(*gpu); });
  });
  if (nvml_ && since_nvml_.seconds() > kSecondsBetweenNvmlCalls) {
    last_.gpu_megahertz = nvml_->multiprocessor_megahertz().value_or(0);
    last_.gpu_throttled = nvml_->throttled();
    since_nvml_.lap();
  }
  return last_;
}

}  // namespace cumem
