#include <algorithm>

#include "bench/strategies/kernel_copy.h"
#include "bench/strategies/routes/kinds.h"

namespace cumem {
namespace {

class ZeroCopyRoute : public Route {
 public:
  ZeroCopyRoute(const Machine& machine, const KernelCall& call) : Route(machine, call) {
    for (Buffer* array : arrays().all()) array->keep_on_host();
  }

  void run() override {
    launch(in_place(), kernels::Reach::kLink);
    stream().synchronize();
  }
};

// A copy by kernel.
class ZeroCopyTransfer : public Operation {
 public:
  ZeroCopyTransfer(const Machine& machine, const Transfer& transfer)
      : Operation(machine), transfer_(transfer) {}

  void run() override {
    if (const auto& leg = transfer_.inward) copy(*leg->device, *leg->host, stream());
    if (const auto& leg = transfer_.outward) copy(*leg->host, *leg->device, outward_stream_);
    if (transfer_.inward) transfer_.inward->arrives_on(stream());
    if (transfer_.outward) transfer_.outward->arrives_on(outward_stream_);
    if (transfer_.inward) stream().synchronize();
    if (transfer_.outward) outward_stream_.synchronize();
  }

 private:
  void copy(const Buffer& target, const Buffer& source, const Stream& on) const {
    copy_by_kernel(target.device(), source.device(), transfer_.bytes, on, blocks());
  }

  // Reads queue behind the other kernel's writes, so more of them must be in flight.
  [[nodiscard]] int blocks() const {
    const int one_way = gpu().multiprocessors_for(kernels::Reach::kLink);
    if (!transfer_.inward || !transfer_.outward) return one_way;
    return std::max(one_way, std::min(8 * one_way, gpu().info().multiprocessors));
  }

  Transfer transfer_;
  Stream outward_stream_;
};

}  // namespace

RouteKind zero_copy_route() {
  return {.name = "zero_copy",
          .title = "Zero-copy",
          .also_called = {"mapped", "UVA", "in place"},
          .summary = "The kernel reads and writes host memory directly, with no copy.",
          .batch = {"launch on the host arrays (if registered: cudaHostGetDevicePointer)",
                    calls::kWait},
          .make = make_route<ZeroCopyRoute>,
          .make_transfer = make_transfer<ZeroCopyTransfer>,
          .passes_on_device = false};
}

}  // namespace cumem
