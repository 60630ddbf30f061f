#include <set>

#include "bench/families/axes.h"

namespace cumem {
namespace {

class RouteSetup : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const std::size_t bytes = point().bytes();
    const Kernel& kernel = kernel_named("vector_add");
    machine().admit(strategy.memory.demand(bytes) * kernel.arrays() +
                    strategy.route.demand(machine(), kernel.arrays(), bytes));
    std::vector<std::unique_ptr<Buffer>> buffers;
    for (std::size_t i = 0; i < kernel.arrays(); ++i) {
      buffers.push_back(strategy.memory.make(spec_for(machine(), bytes)));
      buffers.back()->acquire();
    }
    const KernelCall call{kernel, {bytes, {buffers[0].get(), buffers[1].get()}, buffers[2].get()}};

    for (Sample& sample : samples()) {
      cool_pages_for_ring(machine(),
                          strategy.route.ring_demand(machine(), kernel.arrays(), bytes).host);
      // Advice costs less the second time, so each sample gets managed arrays that never had any.
      if (strategy.memory.home == Home::kManaged && !sample.is_first()) {
        // All go first, or small ones would keep their shared block, and its advice, alive.
        for (const auto& buffer : buffers) buffer->release();
        for (const auto& buffer : buffers) buffer->acquire();
      }
      std::unique_ptr<Route> route;
      sample.time([&] { route = strategy.route.make(machine(), call); });
      if (sample.is_first()) set_counters(state, route->counters());
      sample.time("release_seconds", [&] { route.reset(); });
    }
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
              "What a route needs for vector add, such as device arrays or a ring, is made and "
              "released.",
          .topic = Topic::kCosts,
          .measures = Measure::kTime,
          .axes = axes,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<RouteSetup>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
