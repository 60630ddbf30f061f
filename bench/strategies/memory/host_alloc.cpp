#include "bench/strategies/memory_kind.h"
#include "memory/allocation.h"

namespace cumem {
namespace {

class HostAllocBuffer : public Buffer {
 public:
  HostAllocBuffer(BufferSpec spec, unsigned flags) : Buffer(std::move(spec)), flags_(flags) {}

  void allocate() override {
    memory_ = allocate_pinned(size(), flags_);
    set_addresses(memory_.get(), device_address_of(memory_.get()));
  }
  void free() override { memory_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    unsigned actual = 0;
    CUMEM_CUDA(cudaHostGetFlags, &actual, memory_.get());
    if (((actual ^ flags_) & cudaHostAllocWriteCombined) != 0) {
      throw std::runtime_error("cudaHostGetFlags disagrees about write-combining");
    }
    return {{"populate_threads", spec().populate_threads}};
  }

 private:
  unsigned flags_;
  PinnedMemory memory_;
};

MemoryKind host_alloc_memory() {
  return {.name = "host_alloc",
          .title = "cudaHostAlloc",
          .also_called = {"cudaHostAlloc", "cudaMallocHost"},
          .summary = "Pinned and mapped memory from cudaHostAlloc.",
          .get = {calls::kHostAlloc, calls::kTouch},
          .release = {"cudaFreeHost(p)"},
          .make = buffer<HostAllocBuffer>(cudaHostAllocMapped),
          .routes = {{"zero_copy"}, {"copy"}},
          .transfers = {"copy", "zero_copy"},
          .needs = {Capability::kMapHostMemory},
          .effort = 1,
          .pinned = true,
          .shares_blocks = true};
}

MemoryKind host_alloc_wc_memory() {
  return {.name = "host_alloc_wc",
          .title = "cudaHostAlloc (write-combined)",
          .also_called = {"write-combined", "write-combining"},
          .summary = "Write-combined memory from cudaHostAlloc, for inputs only.",
          .get = {"cudaHostAlloc(&p, size, cudaHostAllocMapped | cudaHostAllocWriteCombined)",
                  calls::kTouch},
          .release = {"cudaFreeHost(p)"},
          .make = buffer<HostAllocBuffer>(cudaHostAllocMapped | cudaHostAllocWriteCombined),
          .routes = {{"zero_copy"}},
          .needs = {Capability::kMapHostMemory},
          .pinned = true,
          .outputs_in = "host_alloc",
          .shares_blocks = true,
          .slow_cpu_reads = true};
}

const RegisterMemory kHostAllocKinds{host_alloc_memory, host_alloc_wc_memory};

}  // namespace
}  // namespace cumem
