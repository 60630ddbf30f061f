#include "bench/strategies/workload/recipe.h"

#include <algorithm>

namespace cumem {
namespace {

// What is done for the host's memory: once, when it is acquired, to fill it, and to release it.
struct HostCalls {
  Calls once = {};
  Calls get = {};
  Calls fill = {};
  Calls release = {};
};

HostCalls calls_for_files(const WorkloadStrategy& strategy) {
  const FileLoader& loader = *strategy.loader;
  HostCalls host{.fill = loader.calls};
  if (strategy.job_only) {
    host.once = strategy.memory().get;
    host.once.emplace_back("(that array holds the output)");
  } else if (strategy.memory().pinned) {
    host.once = {calls::kPinOutput};
  }
  if (loader.uses_ring) return host;
  if (loader.window_bytes > 0) {
    host.get = {loader.calls.front()};
    host.fill = {loader.calls.begin() + 1, loader.calls.end() - 1};
    host.release = {loader.calls.back()};
  }
  host.fill.insert(host.fill.begin(), "open each file in turn");
  return host;
}

HostCalls calls_for_arrays(const WorkloadStrategy& strategy) {
  const MemoryKind& memory = strategy.memory();
  if (strategy.maps_files()) {
    HostCalls host{{calls::kRegisterOutput}, {"open the file"}, {}, memory.release};
    append(host.get, memory.get);
    return host;
  }
  if (strategy.adopts() && !memory.pinned) return {};
  if (strategy.adopts()) return {.get = {calls::kRegister}, .release = {calls::kUnregister}};
  HostCalls host{.get = memory.get, .fill = {calls::kWriteInput}, .release = memory.release};
  if (strategy.bounces())
    host.fill = {strategy.threaded ? calls::kThreadsBounceInput : calls::kBounceInput};
  if (!memory.outputs_in.empty()) host.get.push_back(calls::kPinOutput);
  if (memory.pooled) {  // The pool is made once, and stays warm.
    const auto allocation = std::ranges::find_if(
        memory.get, [](std::string_view call) { return call.starts_with("cudaMallocFromPool"); });
    host.once = {memory.get.begin(), allocation};
    host.get = {allocation, memory.get.end()};
    host.release = {"cudaFreeAsync(p, stream)"};
  }
  return host;
}

}  // namespace

Recipe recipe_of(const WorkloadStrategy& strategy) {
  const RouteKind& route = strategy.route();
  const bool loads = strategy.loader != nullptr;
  const bool renews = loads ? strategy.new_buffers : strategy.renews() || strategy.maps_files();
  HostCalls host = loads ? calls_for_files(strategy) : calls_for_arrays(strategy);
  // A route with no device arrays sets up the host arrays, so it does that for each new one.
  append(route.mirrors_arrays ? host.once : host.get, strategy.strategy->setup);
  std::erase(host.once, calls::kMakeCopier);

  Recipe recipe;
  auto& [setup, batch] = recipe;
  if (strategy.uses_copier()) setup.push_back(calls::kMakeCopier);
  setup.emplace_back(
      "for each batch in flight: cudaStreamCreateWithFlags a non-blocking stream, then make the "
      "set-up calls below");
  append(setup, host.once);
  append(renews ? batch : setup, host.get);
  append(batch, host.fill);
  append(batch, route.enqueue);
  if (loads) std::erase(batch, calls::kCopyInput);
  const bool last_blocks = batch.back() == calls::kCopyOutput && !strategy.memory().pinned;
  batch.insert(batch.end() - (last_blocks ? 1 : 0), calls::kStartNext);
  append(batch, route.wait);
  if (strategy.bounces()) {
    batch.push_back(strategy.threaded ? calls::kThreadsBounceOutput : calls::kBounceOutput);
  }
  if (batch.back() != calls::kFaultOutput) batch.push_back(calls::kReadOutput);
  if (renews) append(batch, host.release);
  return recipe;
}

}  // namespace cumem
