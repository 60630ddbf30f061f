#include <algorithm>

#include "bench/strategies/memory_kind.h"
#include "memory/allocation.h"

namespace cumem {
namespace {

class DeviceBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void allocate() override {
    memory_ = allocate_device(size());
    set_addresses(nullptr, memory_.get());
  }
  void touch() override {
    spec().stream->fill(device(), 1, size());
    spec().stream->synchronize();
  }
  void free() override { memory_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeDevice);
    return {};
  }

  void write(const Contents& contents) override {
    for_each_window([&](Bytes window, std::size_t offset) {
      for_each_piece(window, offset, contents);
      spec().stream->copy_to_device(device() + offset, window.data(), window.size());
      spec().stream->synchronize();
    });
  }

  void inspect(const Inspector& inspector) const override {
    for_each_window([&](Bytes window, std::size_t offset) {
      spec().stream->copy_to_host(window.data(), device() + offset, window.size());
      spec().stream->synchronize();
      for_each_piece(window, offset, inspector);
    });
  }

 private:
  // The CPU reaches the array through a small window, so that it needs no host copy of it.
  void for_each_window(const Contents& visit) const {
    const std::size_t window_bytes = std::min(size(), 16 * kMiB);
    const PinnedMemory window = allocate_pinned(window_bytes);
    for (std::size_t offset = 0; offset < size(); offset += window_bytes) {
      visit({window.get(), std::min(window_bytes, size() - offset)}, offset);
    }
  }

  DeviceMemory memory_;
};

MemoryKind device_memory() {
  return {.name = "device",
          .title = "Device memory",
          .also_called = {"cudaMalloc", "VRAM", "HBM"},
          .summary = "Memory on the GPU from cudaMalloc; the baseline.",
          .get = {"cudaMalloc(&p, size)"},
          .release = {"cudaFree(p)"},
          .make = buffer<DeviceBuffer>(),
          .routes = {{"resident"}},
          .home = Home::kDevice};
}

const RegisterMemory kDeviceKind{device_memory};

}  // namespace
}  // namespace cumem
