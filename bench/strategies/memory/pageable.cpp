#include "bench/strategies/memory_kind.h"
#include "memory/allocation.h"
#include "memory/managed.h"

namespace cumem {
namespace {

class PageableBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void allocate() override {
    memory_ = spec().whole_pages ? allocate_heap(size(), page_bytes()) : allocate_heap(size());
    set_addresses(memory_.get(), memory_.get());
  }
  void free() override { memory_.reset(); }

  // HMM and ATS move the pages that a kernel touches to the device, unless told otherwise.
  void keep_on_host() override { advise_zero_copy(host(), spec().device->ordinal); }

  [[nodiscard]] Counters prove() const override {
    if (spec().device != nullptr) require_pointer_type(cudaMemoryTypeUnregistered);
    return {{"populate_threads", spec().populate_threads}};
  }

 private:
  HeapMemory memory_;
};

// Heap memory that is someone else's and holds data, so there is nothing to touch.
class AdoptedPageable : public PageableBuffer {
 public:
  AdoptedPageable(BufferSpec spec, Bytes heap) : PageableBuffer(std::move(spec)) {
    set_addresses(heap.data(), heap.data());
  }

  void allocate() override {}
  void touch() override {}
  void free() override {}
};

MemoryKind pageable_memory() {
  return {.name = "pageable",
          .title = "Pageable",
          .also_called = {"malloc", "heap", "unpinned", "non-pinned", "HMM"},
          .summary = "Pageable memory from the heap.",
          .get = {"p = aligned_alloc(256, size)", calls::kTouch},
          .release = {"free(p)"},
          .make = buffer<PageableBuffer>(),
          .adopt = [](const BufferSpec& spec,
                      Bytes heap) { return std::make_unique<AdoptedPageable>(spec, heap); },
          .routes = {{"copy"},
                     {"staged"},
                     {"register_chunks"},
                     {"zero_copy",
                      {Capability::kPageableMemoryAccess},
                      {calls::kPreferHost, calls::kAccessedByDevice}}},
          .transfers = {"copy", "staged", "register_chunks"},
          .effort = 0,
          .works_without_gpu = true,
          .on_heap = true};
}

const RegisterMemory kPageableKind{pageable_memory};

}  // namespace
}  // namespace cumem
