#pragma once

#include <functional>

#include "bench/families/axes.h"
#include "bench/strategies/kernel_run.h"

// The loop of every family that times data on its way between the host and the GPU.
namespace cumem {

// Untimed: pages go back where a sample starts, and the GPU's L2 is emptied.
void reset_for_sample(Operation& operation, const Gpu& gpu);

// The first sample runs on poisoned outputs and is checked, to show that one run alone does all of
// the work. The last of that round is checked too.
void sample_operation(benchmark::State& state, Sampler& samples, const Gpu& gpu,
                      Operation& operation, const std::vector<Buffer*>& outputs,
                      const std::function<void()>& verify);

// The shared arrays for a kernel, within the budgets together with what the route holds.
Arrays arrays_for(Machine& machine, const Kernel& kernel, const Strategy& strategy,
                  std::size_t bytes);

// For families on a strategy axis and a size axis that call shared_arrays().
SharedMemory arrays_by_strategy_and_size(const Point& point);

}  // namespace cumem
