#include "bench/strategies/workload/batch_kernel.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bench/platform/statistics.h"
#include "bench/platform/text.h"
#include "bench/strategies/arrays.h"
#include "bench/strategies/verify.h"

namespace cumem {

double seconds_on_device(const BatchKernel& kernel, Machine& machine, const Workload& workload,
                         int runs) {
  const MemoryKind& device = memory_named("device");
  const auto in = device.make(spec_for(machine, std::max(workload.in_bytes, sizeof(float))));
  in->acquire();
  // A user's kernel may take its time, or its addresses, from the values.
  if (workload.has_own_kernel) in->load();
  const DeviceMemory out = allocate_device(std::max(workload.out_bytes, sizeof(float)));
  const DeviceMemory digest = allocate_device(sizeof(std::uint64_t));
  const Operands operands{{in->device()}, workload.in_bytes, out.get(), workload.out_bytes};
  const Gpu& gpu = machine.gpu();
  std::vector<double> seconds;
  for (int run = 0; run < runs; ++run) {
    gpu.time_kernel([&] { kernel.launch(operands, digest.get(), gpu.stream()); });
    seconds.push_back(gpu.kernel_seconds());
  }
  return median(seconds);
}

void require_close(ConstBytes found, ConstBytes wanted, double tolerance, std::string_view remedy) {
  if (std::memcmp(found.data(), wanted.data(), wanted.size()) == 0) return;
  const auto values = view_as<float>(found);
  const auto references = view_as<float>(wanted);
  for (std::size_t i = 0; i < references.size(); ++i) {
    const double value = values[i];
    const double reference = references[i];
    // By bits first, so that a NaN matches itself but not the one that an output starts as.
    if (std::memcmp(&found[i * sizeof(float)], &wanted[i * sizeof(float)], sizeof(float)) == 0 ||
        (std::isfinite(reference) &&
         std::abs(value - reference) <= tolerance * std::max(1.0, std::abs(reference)))) {
      continue;
    }
    throw WrongResult(
        fmt::format("out[{}] is {}, not {}: {}", i, values[i], references[i], remedy));
  }
}

}  // namespace cumem
