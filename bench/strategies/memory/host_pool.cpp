#include <optional>

#include "bench/strategies/memory_kind.h"
#include "memory/host_pool.h"

namespace cumem {
namespace {

class PoolBuffer : public Buffer {
 public:
  using Buffer::Buffer;
  PoolBuffer(const PoolBuffer&) = delete;
  PoolBuffer& operator=(const PoolBuffer&) = delete;
  ~PoolBuffer() override {
    memory_.reset();
    cudaStreamSynchronize(spec().stream->get());  // Or the pool would outlive the buffer.
  }

  void allocate() override {
    if (!pool_) pool_.emplace(spec().device->ordinal, spec().numa_node);
    memory_ = pool_->allocate(size(), *spec().stream);
    spec().stream->synchronize();
    set_addresses(memory_.get(), memory_.get());
  }

  void free() override {
    memory_.reset();
    if (spec().keep_pool_warm) return;
    spec().stream->synchronize();
    pool_->trim();
    pool_.reset();
  }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    return {{"populate_threads", spec().populate_threads}};
  }

 private:
  std::optional<HostPool> pool_;
  HostPool::Memory memory_;
};

MemoryKind host_pool_memory() {
  return {
      .name = "host_pool",
      .title = "cudaMallocFromPoolAsync (host)",
      .also_called = {"mempool", "cudaMallocFromPool"},
      .summary = "Pinned memory from a stream-ordered pool, one pool for each array.",
      .get = {"cudaMemPoolCreate with cudaMemLocationTypeHostNuma, then cudaMemPoolSetAccess",
              "cudaMemPoolSetAttribute: cudaMemPoolAttrReleaseThreshold, UINT64_MAX",
              "cudaMallocFromPoolAsync(&p, size, pool, stream), then cudaStreamSynchronize(stream)",
              calls::kTouch},
      .release = {"cudaFreeAsync(p, stream), then cudaStreamSynchronize(stream)",
                  "cudaMemPoolTrimTo(pool, 0), then cudaMemPoolDestroy(pool)"},
      .make = buffer<PoolBuffer>(),
      .routes = {{"zero_copy"}, {"copy"}},
      .transfers = {"copy"},
      .needs = {Capability::kHostPools},
      .pinned = true,
      .pooled = true};
}

const RegisterMemory kHostPoolKind{host_pool_memory};

}  // namespace
}  // namespace cumem
