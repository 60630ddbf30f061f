#include <algorithm>
#include <cstring>

#include "bench/platform/cpu_caches.h"
#include "bench/platform/stopwatch.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/workload/lane.h"

namespace cumem {
namespace {

class MemoryLane : public Lane {
 public:
  MemoryLane(const LaneSpec& spec, const MemoryKind& memory, const BatchRouteKind& route,
             unsigned seed)
      : Lane(spec, route, memory.pinned),
        seed_(seed),
        on_heap_(workload().source == Source::kPageable),
        bounces_(on_heap_ && !memory.adopt),
        renews_(workload().new_buffers && !bounces_),
        in_(make_array(memory, workload().in_bytes)),
        out_(make_array(memory, workload().out_bytes)) {
    team().for_each_piece(in_.heap.size(), kMiB, team().size(),
                          [this](std::size_t offset, std::size_t bytes) {
                            write_pattern(seed_, in_.heap.subspan(offset, bytes), offset);
                          });
    flush_from_caches(in_.heap, team());
    std::ranges::fill(out_.heap, std::byte{0});
    if (!renews_) acquire();
  }
  ~MemoryLane() override { drop_route(); }

  double start(bool spoil) override {
    if (renews_) acquire();
    if (spoil) spoil_output();
    double write_seconds = 0;
    if (in_.buffer && !on_heap_) {
      write_seconds = seconds_of([this] { write_pattern(seed_, in_.buffer->host(), 0); });
    } else if (in_.buffer && bounces_) {
      std::memcpy(in_.buffer->host().data(), in_.heap.data(), in_.heap.size());
    }
    route().enqueue(arrays());
    return write_seconds;
  }

  ConstBytes finish() override {
    route().wait(arrays());
    if (!out_.buffer) return {};
    if (!bounces_) return out_.buffer->host();
    std::memcpy(out_.heap.data(), out_.buffer->host().data(), out_.heap.size());
    return out_.heap;
  }

  void release() override {
    if (!renews_) return;
    for (Buffer* buffer : buffers()) buffer->release();
    check_release();
  }

  void prove() const override {
    for (const Buffer* buffer : buffers()) static_cast<void>(buffer->prove());
  }

  [[nodiscard]] Contents input() const override { return pattern(seed_); }

 private:
  struct Array {
    // The application's own, with Source::kPageable. It shares no page with another array.
    HeapMemory allocation;
    Bytes heap;
    std::unique_ptr<Buffer> buffer;
  };

  Array make_array(const MemoryKind& memory, std::size_t bytes) {
    Array array;
    if (bytes == 0) return array;
    if (on_heap_) {
      array.allocation = allocate_heap(bytes + 2 * page_bytes());
      array.heap = {array.allocation.get() + page_bytes(), bytes};
    }
    array.buffer = on_heap_ && !bounces_ ? memory.adopt(buffer_spec(bytes), array.heap)
                                         : memory.make(buffer_spec(bytes));
    return array;
  }

  [[nodiscard]] HostArrays arrays() const { return {in_.buffer.get(), out_.buffer.get()}; }

  [[nodiscard]] std::vector<Buffer*> buffers() const {
    std::vector<Buffer*> present = {in_.buffer.get(), out_.buffer.get()};
    std::erase(present, nullptr);
    return present;
  }

  void acquire() {
    for (Buffer* buffer : buffers()) {
      buffer->acquire();
      route().prepare(*buffer);
    }
  }

  void spoil_output() {
    if (out_.buffer) poison(*out_.buffer);
    std::ranges::fill(out_.heap, std::byte{0xFF});
  }

  unsigned seed_;
  bool on_heap_;
  bool bounces_;
  bool renews_;
  Array in_;
  Array out_;
};

}  // namespace

std::unique_ptr<Lane> memory_lane(const LaneSpec& spec, const MemoryKind& memory,
                                  const BatchRouteKind& route, unsigned seed) {
  return std::make_unique<MemoryLane>(spec, memory, route, seed);
}

}  // namespace cumem
