#include "cumem/pinned_buffer.h"

#include <optional>

#include "bench/strategies/memory_kind.h"

namespace cumem {
namespace {

// The library's one call allocates, touches and pins.
class LibraryBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void allocate() override {
    memory_.emplace(size(),
                    PinnedOptions{.cpus = spec().populate_threads, .step_bytes = 16 * kMiB});
    set_addresses(memory_->data(), memory_->data());
  }
  void touch() override {}
  void free() override { memory_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    return {{"populate_threads", spec().populate_threads}};
  }

 private:
  std::optional<PinnedBuffer> memory_;
};

MemoryKind register_steps_memory() {
  return {
      .name = "register_steps",
      .title = "cudaHostRegister (in steps)",
      .also_called = {"cumem::PinnedBuffer"},
      .summary =
          "Huge pages that cumem::PinnedBuffer registers 16 MiB at a time, so that other "
          "threads hardly wait.",
      .get = {"cumem::PinnedBuffer buffer(size, {.step_bytes = 16 << 20})",
              "(mmap huge pages, fault them in on a few threads, cudaHostRegister each 16 MiB)"},
      .release = {"destroy the buffer"},
      .make = buffer<LibraryBuffer>(),
      .routes = {{"zero_copy"}},
      .needs = {Capability::kHostRegister},
      .pinned = true,
      .pages = pages_for_pinning()};
}

const RegisterMemory kStepsKind{register_steps_memory};

}  // namespace
}  // namespace cumem
