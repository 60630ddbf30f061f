#include <algorithm>

#include "bench/strategies/kernel_copy.h"
#include "bench/strategies/route_kind.h"

namespace cumem {
namespace {

class ZeroCopyRoute : public Route {
 public:
  using Route::Route;

  void prepare(Buffer& array) override { array.keep_on_host(); }
  void enqueue(const Arrays& host) override { launch_on(host, kernels::Reach::kLink); }
};

// A copy by kernel.
class ZeroCopyTransfer : public Operation {
 public:
  ZeroCopyTransfer(const Machine& machine, const Transfer& transfer)
      : Operation(machine), transfer_(transfer) {}

  void run() override {
    if (const auto& leg = transfer_.h2d) copy(*leg->device, *leg->host, stream());
    if (const auto& leg = transfer_.d2h) copy(*leg->host, *leg->device, d2h_stream_);
    if (transfer_.h2d) transfer_.h2d->arrives_on(stream());
    if (transfer_.d2h) transfer_.d2h->arrives_on(d2h_stream_);
    if (transfer_.h2d) stream().synchronize();
    if (transfer_.d2h) d2h_stream_.synchronize();
  }

 private:
  void copy(const Buffer& target, const Buffer& source, const Stream& on) const {
    copy_by_kernel(target.device(), source.device(), transfer_.bytes, on, blocks());
  }

  // Reads queue behind the other kernel's writes, so more of them must be in flight.
  [[nodiscard]] int blocks() const {
    const int one_way = gpu().multiprocessors_for(kernels::Reach::kLink);
    if (!transfer_.h2d || !transfer_.d2h) return one_way;
    return std::max(one_way, std::min(8 * one_way, gpu().info().multiprocessors));
  }

  Transfer transfer_;
  Stream d2h_stream_;
};

RouteKind zero_copy_route() {
  return {
      .name = "zero_copy",
      .title = "Zero-copy",
      .also_called = {"mapped", "UVA", "in place"},
      .summary = "The kernel reads and writes host memory directly, with no copy.",
      .enqueue = {"launch the kernel on the host arrays (if registered: cudaHostGetDevicePointer)"},
      .make = make_route<ZeroCopyRoute>,
      .make_transfer = make_transfer<ZeroCopyTransfer>,
      .effort = 1,
      .passes_on_device = false};
}

const RegisterRoute kZeroCopyRoute{zero_copy_route};

}  // namespace
}  // namespace cumem
