#include "bench/families/sampling.h"

#include "bench/strategies/pattern.h"

namespace cumem {

void reset_for_sample(Operation& operation, const Gpu& gpu) {
  operation.reset();
  gpu.empty_l2();
}

void sample_operation(benchmark::State& state, Sampler& samples, const Gpu& gpu,
                      Operation& operation, const std::vector<Buffer*>& outputs,
                      const std::function<void()>& verify) {
  for (Sample& sample : samples) {
    if (sample.is_check()) {
      for (Buffer* output : outputs) poison(*output);
      operation.poison();
    }
    reset_for_sample(operation, gpu);
    sample.time([&] { operation.run(); });
    if (sample.is_check()) verify();
  }
  if (samples.sampling().round == 0) verify();
  set_counters(state, operation.counters());
}

Arrays arrays_for(Machine& machine, const Kernel& kernel, const Strategy& strategy,
                  std::size_t bytes) {
  return shared_arrays(machine,
                       {.memory = strategy.memory,
                        .key = strategy.arrays_key(),
                        .bytes = bytes,
                        .inputs = kernel.inputs,
                        .output_bytes = kernel.output_bytes(bytes),
                        .besides = strategy.route.demand(machine, kernel.arrays(), bytes)});
}

SharedMemory arrays_by_strategy_and_size(const Point& point) {
  return {"arrays of " + std::to_string(point.bytes()), strategy_of(point).arrays_key()};
}

}  // namespace cumem
