#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bench/strategies/route.h"
#include "bench/strategies/workload/workload.h"

namespace cumem {

// The GPU's work on a batch.
class BatchKernel {
 public:
  BatchKernel() = default;
  BatchKernel(const BatchKernel&) = delete;
  BatchKernel& operator=(const BatchKernel&) = delete;
  virtual ~BatchKernel() = default;

  // All passes. Safe from several threads. It may add to `digest`, eight bytes of device memory.
  virtual void launch(const Operands& operands, std::byte* digest, const Stream& stream) const = 0;

  // Checks all of the output of one batch. Throws WrongResult.
  virtual void verify(ConstBytes output, const Contents& input) const = 0;
  // What one batch adds to the digest.
  [[nodiscard]] virtual std::uint64_t digest_of(const Contents& /*input*/) const { return 0; }
};

// One batch on device memory, by CUDA events: the median of `runs`.
double seconds_on_device(const BatchKernel& kernel, Machine& machine, const Workload& workload,
                         int runs);

// Takes the workload's kernel time on device memory, unless reading and writing alone take longer.
std::unique_ptr<BatchKernel> stand_in_kernel(Machine& machine, const Workload& workload);

struct CompiledKernel {
  std::string cubin;
  std::string symbol;
};
std::unique_ptr<BatchKernel> own_kernel(Machine& machine, const Workload& workload,
                                        const CompiledKernel& compiled);

// Throws WrongResult, ending in `remedy`, at the first float that is further than
// tolerance * max(1, |wanted|) from the wanted one.
void require_close(ConstBytes found, ConstBytes wanted, double tolerance, std::string_view remedy);

}  // namespace cumem
