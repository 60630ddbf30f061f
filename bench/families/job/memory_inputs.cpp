// Applications whose inputs the CPU writes.
#include <cstring>

#include "bench/families/job/application.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

class MemoryInputs : public Application {
 public:
  MemoryInputs(Machine& machine, const Strategy& strategy, JobShape shape, bool on_heap)
      : machine_(machine),
        memory_(strategy.memory),
        route_kind_(strategy.route),
        shape_(shape),
        on_heap_(on_heap) {
    const MemoryKind& memory = strategy.memory;
    const MemoryKind& heap = memory_named("pageable");
    const std::size_t bytes = shape.bytes;

    machine.admit(heap.demand(bytes) * (on_heap ? kernel_.inputs : 0) +
                  memory.demand(bytes) * (adopts() ? 0 : kernel_.inputs) +
                  memory.output_kind().demand(bytes) +
                  strategy.route.demand(machine, kernel_.arrays(), bytes));
    for (unsigned i = 0; i < kernel_.inputs; ++i) {
      if (on_heap) heap_.push_back(loaded(heap, spec_for(machine, bytes)));
      buffers_.push_back(adopts() ? memory.adopt(spec_for(machine, bytes), heap_[i]->host())
                                  : memory.make(spec_for(machine, bytes)));
    }
    buffers_.push_back(memory.output_kind().make(spec_for(machine, bytes)));
  }

  void reset() override {
    cool_pages_for(machine_, memory_, shape_.bytes, adopts() ? 1 : kernel_.arrays());
    cool_pages_for_ring(machine_, route_kind_.ring_demand(machine_).host);
  }

  void acquire() override {
    for (const auto& buffer : buffers_) buffer->acquire();
    route_.emplace(machine_, route_kind_, KernelCall{kernel_, arrays(), shape_.passes});
  }

  unsigned supply(int batch) override {
    const unsigned seed = batch * kernel_.inputs;
    for (unsigned i = 0; i < kernel_.inputs; ++i) {
      const Bytes input = buffers_[i]->host();
      const Bytes written = on_heap_ ? heap_[i]->host() : input;
      write_pattern(seed + i, written, 0);
      if (written.data() != input.data()) std::memcpy(input.data(), written.data(), input.size());
    }
    return seed;
  }

  void compute() override { route_->run(); }

  void release() override {
    route_.reset();
    for (const auto& buffer : buffers_) buffer->release();
  }

  [[nodiscard]] Arrays arrays() const override {
    return {shape_.bytes, {buffers_[0].get(), buffers_[1].get()}, buffers_[2].get()};
  }

 private:
  [[nodiscard]] bool adopts() const { return on_heap_ && memory_.adopt; }

  Machine& machine_;
  const MemoryKind& memory_;
  const RouteKind& route_kind_;
  JobShape shape_;
  bool on_heap_;
  const Kernel& kernel_ = kernel_named("vector_add");
  std::vector<std::unique_ptr<Buffer>> heap_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::optional<KernelRun> route_;
};

}  // namespace

std::unique_ptr<Application> writing_directly(Machine& machine, const Strategy& strategy,
                                              JobShape shape) {
  return std::make_unique<MemoryInputs>(machine, strategy, shape, false);
}

std::unique_ptr<Application> writing_to_heap(Machine& machine, const Strategy& strategy,
                                             JobShape shape) {
  return std::make_unique<MemoryInputs>(machine, strategy, shape, true);
}

}  // namespace cumem
