#include <set>

#include "bench/families/sampling.h"

namespace cumem {
namespace {

class RouteSetup : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const std::size_t bytes = point().bytes();
    const Kernel& kernel = kernel_named("vector_add");
    const KernelCall call{kernel, arrays_for(machine(), kernel, strategy, bytes)};
    const bool managed = strategy.memory.home == Home::kManaged;

    for (Sample& sample : samples()) {
      cool_pages_for_ring(machine(), strategy.route.ring_demand(machine()).host);
      // Advice costs less the second time, so each sample gets managed arrays that never had any.
      if (managed) {
        // All go first, or small ones would keep their shared block, and its advice, alive.
        for (Buffer* buffer : call.arrays.all()) buffer->release();
        for (Buffer* buffer : call.arrays.all()) buffer->acquire();
      }
      std::optional<KernelRun> route;
      sample.time([&] { route.emplace(machine(), strategy.route, call); });
      if (sample.is_first()) set_counters(state, route->counters());
      sample.time("release_seconds", [&] { route.reset(); });
    }
    if (managed) machine().drop_kept();  // They have lost their contents.
  }
};

Axes axes(const Settings& settings) {
  // A route's set-up does not depend on the memory, so its first strategy stands for all.
  std::set<const RouteKind*> seen;
  const auto stands_for_route = [&seen](const Strategy& strategy) {
    return !strategy.route.setup.empty() && seen.insert(&strategy.route).second;
  };
  return {strategy_axis(stands_for_route), size_axis(dense_sizes(settings))};
}

Family declare() {
  return {.name = "route_setup",
          .title = "Setting a route up",
          .summary =
              "A route's resources for vector add, such as device arrays or a staging ring, are "
              "created and released.",
          .topic = Topic::kCosts,
          .measures = Measure::kTime,
          .axes = axes,
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<RouteSetup>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
