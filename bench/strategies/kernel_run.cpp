#include "bench/strategies/kernel_run.h"

#include "bench/strategies/ring.h"

namespace cumem {

KernelRun::KernelRun(const Machine& machine, const RouteKind& kind, KernelCall call)
    : Operation(machine), call_(std::move(call)) {
  const Kernel& kernel = call_.kernel;
  const std::size_t bytes = call_.arrays.bytes;
  if (kind.uses_ring) copier_.emplace(copier_for(machine));
  const auto launch_or_time = [this](const Operands& operands, const Stream& on) {
    if (!timing_kernel_) return call_.launch(gpu(), operands, on);
    gpu().time_kernel([&] { call_.launch(gpu(), operands, on); });
  };
  route_ = kind.make({.gpu = gpu(),
                      .stream = stream(),
                      .inputs = kernel.inputs,
                      .in_bytes = kernel.inputs == 0 ? 0 : bytes,
                      .out_bytes = kernel.output_bytes(bytes),
                      .launch = launch_or_time,
                      .copier = copier_ ? &*copier_ : nullptr,
                      .reduces = kernel.output == Output::kSum});
  for (Buffer* array : call_.arrays.all()) route_->prepare(*array);
}

double KernelRun::run_timing_kernel() {
  timing_kernel_ = true;
  run();
  timing_kernel_ = false;
  return gpu().kernel_seconds();
}

void KernelCall::launch(const Gpu& gpu, const Operands& operands, const Stream& on) const {
  const std::size_t bytes = kernel.inputs == 0 ? operands.out_bytes : operands.in_bytes;
  const kernels::Launch pass{.a = reinterpret_cast<const float*>(operands.inputs[0]),
                             .b = reinterpret_cast<const float*>(operands.inputs[1]),
                             .out = operands.output,
                             .count = bytes / sizeof(float),
                             .first = operands.offset / sizeof(float),
                             .total = arrays.bytes / sizeof(float),
                             .reduction = gpu.reduction(),
                             .reach = operands.reach,
                             .multiprocessors = gpu.multiprocessors_for(operands.reach),
                             .stream = on.get()};
  for (int i = 0; i < passes; ++i) {
    check_cuda(kernel.launch(pass), kernel.name);
  }
}

}  // namespace cumem
