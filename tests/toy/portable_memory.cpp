#include "bench/strategies/memory_kind.h"
#include "memory/allocation.h"

namespace cumem {
namespace {

class PortableBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void allocate() override {
    memory_ = allocate_pinned(size(), cudaHostAllocMapped | cudaHostAllocPortable);
    set_addresses(memory_.get(), device_address_of(memory_.get()));
  }
  void free() override { memory_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    return {};
  }

 private:
  PinnedMemory memory_;
};

const RegisterMemory kPortableKind{[]() -> MemoryKind {
  return {.name = "toy_portable",
          .title = "cudaHostAlloc (portable)",
          .summary = "Pinned memory that every CUDA context can use.",
          .get = {"cudaHostAlloc(&p, size, cudaHostAllocMapped | cudaHostAllocPortable)"},
          .release = {"cudaFreeHost(p)"},
          .make = buffer<PortableBuffer>(),
          .routes = {{"copy"}, {"zero_copy"}},
          .pinned = true};
}};

}  // namespace
}  // namespace cumem
