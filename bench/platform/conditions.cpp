#include "bench/platform/conditions.h"

#include <unistd.h>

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

double queued_seconds() { return number_at("/proc/thread-self/schedstat", 1) * 1e-9; }

double stolen_seconds_per_cpu() {
  static const auto ticks_a_second =
      static_cast<double>(sysconf(_SC_CLK_TCK) * sysconf(_SC_NPROCESSORS_ONLN));
  return number_at("/proc/stat", 8) / ticks_a_second;
}

template <class Sample>
double median_of_three(Sample sample) {
  return median({sample(), sample(), sample()});
}

double seconds_to_read_from_memory(Bytes block) {
  const Bytes cold = block.last(kBlockBytes);
  cold_copy(cold.data(), block.data(), kBlockBytes);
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
  queued_seconds_ = queued_seconds();
  stolen_seconds_ = stolen_seconds_per_cpu();
  stretch_.lap();
}

void ConditionWatch::stop(const Gpu* gpu, Conditions& conditions) {
  const double queued = queued_seconds() - queued_seconds_;
  const double seconds = stretch_.seconds();
  conditions.queued_share = queued / seconds;
  conditions.stolen_share = (stolen_seconds_per_cpu() - stolen_seconds_) / seconds;
  conditions.memory_seconds =
      median_of_three([this] { return seconds_to_read_from_memory(block_); });
  conditions.launch_seconds = gpu == nullptr ? 0 : median_of_three([gpu] {
    return seconds_of([gpu] { launch_and_wait(*gpu); });
  });
  if (nvml_ && since_nvml_.seconds() > kSecondsBetweenNvmlCalls) {
    gpu_megahertz_ = nvml_->multiprocessor_megahertz().value_or(0);
    gpu_throttled_ = nvml_->throttled();
    since_nvml_.lap();
  }
  conditions.gpu_megahertz = gpu_megahertz_;
  conditions.gpu_throttled = gpu_throttled_;
}

}  // namespace cumem
