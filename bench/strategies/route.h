#pragma once

#include <array>
#include <functional>

#include "bench/strategies/arrays.h"
#include "cumem/copier.h"

namespace cumem {

// Where a kernel finds a batch, or the chunk of it that starts at `offset`.
struct Operands {
  std::array<std::byte*, 2> inputs{};
  // Of each input.
  std::size_t in_bytes = 0;
  std::byte* output = nullptr;
  std::size_t out_bytes = 0;
  std::size_t offset = 0;
  kernels::Reach reach = kernels::Reach::kDevice;
};

// The batches that a route takes, and the GPU's work on them.
struct RouteSpec {
  const Gpu& gpu;
  const Stream& stream;
  unsigned inputs;
  std::size_t in_bytes;
  std::size_t out_bytes;
  // Enqueues all passes of the kernel.
  std::function<void(const Operands&, const Stream&)> launch;
  // For a route that uses a staging ring.
  Copier* copier = nullptr;
  // The output is one sum, to which every chunk adds.
  bool reduces = false;
  // A copy to any other memory blocks until the kernel has ended.
  bool pinned_output = false;
};

// Takes one batch at a time through the GPU. The host arrays may be new for each batch, and a
// thread that has several routes can have a batch in flight on each.
class Route {
 public:
  explicit Route(RouteSpec spec) : spec_(std::move(spec)) {}
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;
  virtual ~Route() = default;

  // Whenever an array has been acquired.
  virtual void prepare(Buffer& /*array*/) {}
  // Makes every call that does not wait for the kernel.
  virtual void enqueue(const Arrays& host) = 0;
  // Whether the GPU has done all that was enqueued.
  [[nodiscard]] virtual bool idle() const { return stream().idle(); }
  // Returns when the CPU can read the output.
  virtual void wait(const Arrays& /*host*/) { stream().synchronize(); }

  // For a route that copies: where an input with no host array must be put before enqueue().
  [[nodiscard]] virtual std::byte* device_input(std::size_t /*index*/) const { return nullptr; }

  // As those of an Operation.
  virtual void reset(const Arrays& /*host*/) {}
  virtual void poison() const {}
  [[nodiscard]] virtual Counters counters() const { return {}; }

 protected:
  [[nodiscard]] const RouteSpec& spec() const { return spec_; }
  [[nodiscard]] const Stream& stream() const { return spec_.stream; }
  [[nodiscard]] int device() const { return spec_.gpu.info().ordinal; }

  // Launches the kernel on the arrays themselves.
  void launch_on(const Arrays& host, kernels::Reach reach) const {
    Operands operands{.in_bytes = spec_.in_bytes, .out_bytes = spec_.out_bytes, .reach = reach};
    for (std::size_t i = 0; i < host.inputs.size(); ++i) {
      operands.inputs.at(i) = host.inputs[i]->device();
    }
    if (host.output != nullptr) operands.output = host.output->device();
    spec_.launch(operands, stream());
  }

 private:
  RouteSpec spec_;
};

}  // namespace cumem
