#include "memory/managed.h"
#include "bench/strategies/memory_kind.h"
#include "memory/allocation.h"

namespace cumem {
namespace {

using enum Capability;

class ManagedBuffer : public Buffer {
 public:
  ManagedBuffer(BufferSpec spec, unsigned attach) : Buffer(std::move(spec)), attach_(attach) {}

  void allocate() override {
    memory_ = allocate_managed(size(), attach_);
    set_addresses(memory_.get(), memory_.get());
  }
  // Nothing is pinned, but this is the step that opens host-attached memory to the GPU.
  void pin() override {
    if (attach_ == cudaMemAttachHost) attach_to_stream(memory_.get(), *spec().stream);
  }
  void free() override { memory_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeManaged);
    return {{"populate_threads", spec().populate_threads}};
  }

 private:
  unsigned attach_;
  ManagedMemory memory_;
};

// Without concurrent access only the attach-host kind is safe for the CPU to touch.
MemoryKind managed_global_memory() {
  return {.name = "managed_global",
          .title = "Managed (attach global)",
          .summary = "Managed memory from cudaMallocManaged, attached globally.",
          .get = {"cudaMallocManaged(&p, size, cudaMemAttachGlobal)", calls::kTouch},
          .release = {"cudaFree(p)"},
          .make = buffer<ManagedBuffer>(cudaMemAttachGlobal),
          .routes = {{"fault"}, {"prefetch"}, {"advised"}, {"resident", {}, {calls::kPrefetchIn}}},
          .needs = {kManagedMemory, kConcurrentManagedAccess},
          .effort = 5,
          .home = Home::kManaged,
          .shares_blocks = true};
}

MemoryKind managed_host_memory() {
  return {.name = "managed_host",
          .title = "Managed (attach host)",
          .summary =
              "Managed memory attached to one stream, which the driver migrates when a kernel is "
              "launched there.",
          .get = {"cudaMallocManaged(&p, size, cudaMemAttachHost)", calls::kTouch,
                  "cudaStreamAttachMemAsync(stream, p, 0, cudaMemAttachSingle)",
                  "(this can slow every later kernel launch of the process)"},
          .release = {"cudaFree(p)"},
          .make = buffer<ManagedBuffer>(cudaMemAttachHost),
          .routes = {{"fault"}, {"prefetch"}},
          .needs = {kManagedMemory},
          .effort = 7,
          .home = Home::kManaged,
          .shares_blocks = true,
          .migrates_at_launch = true};
}

const RegisterMemory kManagedKinds{managed_global_memory, managed_host_memory};

}  // namespace
}  // namespace cumem
