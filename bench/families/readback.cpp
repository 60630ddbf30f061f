#include "bench/families/sampling.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

class Readback : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const std::size_t bytes = point().bytes();
    machine().admit(strategy.memory.demand(bytes) + Demand{.device = bytes} +
                    strategy.route.ring_demand(machine()));
    const auto device = loaded(memory_named("device"), spec_for(machine(), bytes));
    const auto host = strategy.memory.make(spec_for(machine(), bytes));
    const auto transfer = strategy.route.make_transfer(
        machine(), {.bytes = bytes, .d2h = Transfer::Leg{host.get(), device.get()}});

    for (Sample& sample : samples()) {
      host->allocate();
      reset_for_sample(*transfer, machine().gpu());
      sample.time([&] { transfer->run(); });
      if (sample.is_check()) verify_contents(*host, pattern(0));
      host->free();
    }
    set_counters(state, transfer->counters());
    set_bytes_a_sample(state, bytes);
  }
};

Family declare() {
  return {.name = "readback",
          .title = "D2H into a new array",
          .summary =
              "One array moves to pageable memory that has just been allocated and never touched.",
          .topic = Topic::kCosts,
          .measures = Measure::kRate,
          .axes = [](const Settings& settings) -> Axes {
            return {strategy_axis(copies_pageable),
                    size_axis(settings.sizes_or({64 * kMiB, 256 * kMiB}))};
          },
          .nightly = {{"size", "64MiB"}},
          .fixture = fixture<Readback>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
