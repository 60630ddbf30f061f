#include "bench/strategies/file_writers.h"

#include <fcntl.h>

#include "bench/strategies/ring.h"
#include "memory/mapping.h"

namespace cumem {
namespace {

HeapMemory touched_heap(std::size_t bytes) {
  HeapMemory memory = allocate_heap(bytes);
  write_each_page({memory.get(), bytes});
  return memory;
}

PinnedMemory plainly_pinned(std::size_t bytes) { return allocate_pinned(bytes); }

template <auto kAllocate>
class CopyThenWrite : public Operation {
 public:
  CopyThenWrite(const Machine& machine, StoreTask task)
      : Operation(machine), task_(std::move(task)), host_(kAllocate(task_.bytes)) {}

  void run() override {
    stream().copy_to_host(host_.get(), task_.device, task_.bytes);
    stream().synchronize();
    File file = File::open(task_.file(), O_WRONLY);
    file.write({host_.get(), task_.bytes}, 0);
    file.close();
  }

 private:
  StoreTask task_;
  decltype(kAllocate(0)) host_;
};

template <PageCache kCache>
class CopierStore : public Operation {
 public:
  CopierStore(const Machine& machine, StoreTask task)
      : Operation(machine), task_(std::move(task)), copier_(copier_for(machine)) {}

  void run() override {
    copier_.store(task_.file(), 0, task_.device, task_.bytes, stream().get(), kCache);
  }

  [[nodiscard]] Counters counters() const override { return ring_counters(copier_.state()); }

 private:
  StoreTask task_;
  Copier copier_;
};

template <class Kind>
std::unique_ptr<Operation> make_writer(const Machine& machine, const StoreTask& task) {
  return std::make_unique<Kind>(machine, task);
}

}  // namespace

std::span<const FileWriter> file_writers() {
  static const std::vector<FileWriter> writers = {
      {.name = "copy_write",
       .title = "Copied to pageable memory and written",
       .calls = {"cudaMemcpy into a heap array", "pwrite it"},
       .make = make_writer<CopyThenWrite<touched_heap>>},
      {.name = "host_alloc_write",
       .title = "Copied to pinned memory and written",
       .calls = {"cudaMemcpy into an array from cudaHostAlloc", "pwrite it"},
       .make = make_writer<CopyThenWrite<plainly_pinned>>},
      {.name = "pwrite_staged",
       .title = "Written through a ring",
       .calls = {"cumem::Copier::store(path, 0, device, size, stream)",
                 "(cudaMemcpyAsync each chunk into a pinned ring, and threads pwrite it)"},
       .make = make_writer<CopierStore<PageCache::kUse>>,
       .uses_ring = true},
      {.name = "direct_write_staged",
       .title = "Written through a ring, past the page cache",
       .calls = {"cumem::Copier::store(path, 0, device, size, stream, cumem::PageCache::kBypass)",
                 "(the same, with fallocate and O_DIRECT)"},
       .make = make_writer<CopierStore<PageCache::kBypass>>,
       .bypasses_cache = true,
       .uses_ring = true},
  };
  return writers;
}

}  // namespace cumem
