#pragma once

#include "bench/strategies/kernel_table.h"
#include "bench/strategies/route_kind.h"

namespace cumem {

// A kernel of the table on its arrays.
struct KernelCall {
  const Kernel& kernel;
  Arrays arrays;
  int passes = 1;

  // Enqueues all passes on the operands, which are the arrays, their device copies or a chunk.
  void launch(const Gpu& gpu, const Operands& operands, const Stream& on) const;
};

// One such call by one route, until the CPU can read the output.
class KernelRun : public Operation {
 public:
  KernelRun(const Machine& machine, const RouteKind& kind, KernelCall call);

  void reset() override { route_->reset(call_.arrays); }
  void poison() const override { route_->poison(); }
  void run() override {
    route_->enqueue(call_.arrays);
    route_->wait(call_.arrays);
  }
  [[nodiscard]] Counters counters() const override { return route_->counters(); }

  // Runs it and returns the kernel's part. For routes that launch once.
  double run_timing_kernel();
  [[nodiscard]] const Route& route() const { return *route_; }

 private:
  KernelCall call_;
  std::optional<Copier> copier_;
  std::unique_ptr<Route> route_;
  bool timing_kernel_ = false;
};

}  // namespace cumem
