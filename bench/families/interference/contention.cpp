#include "bench/families/interference/one_way.h"
#include "bench/families/sampling.h"
#include "bench/platform/affinity.h"
#include "bench/platform/busy_processes.h"
#include "memory/host_limits.h"

namespace cumem {
namespace {

enum class Cpus { kIdle, kBusy, kTwo };

class Contention : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const RouteKind& route = strategy_of(point()).route;
    const auto cpus = point().get<Cpus>("cpus");
    const OneWay one_way(machine(),
                         shared_host_array(machine(), point(), route.ring_demand(machine())),
                         is_h2d(point()));
    if (is_first_round()) one_way.prepare_check();

    std::vector<int> allowed = allowed_cpus();
    if (cpus == Cpus::kTwo && allowed.size() > 2) allowed.erase(allowed.begin(), allowed.end() - 2);
    const OnCpus confined(allowed);
    const int processes = cpus == Cpus::kBusy ? (usable_cpus() + 1) / 2 : 0;
    const BusyProcesses busy(processes);

    const auto transfer = route.make_transfer(machine(), one_way.transfer());
    sample_operation(state, samples(), machine().gpu(), *transfer, {&one_way.target()},
                     [&] { one_way.verify(); });
    one_way.prove();
    state.counters["busy_processes"] = processes;
    set_bytes_a_sample(state, point().bytes());
  }
};

Axes axes(const Settings& settings) {
  return {strategy_axis(copies_pageable),
          {"cpus", {{"idle", Cpus::kIdle}, {"busy", Cpus::kBusy}, {"two", Cpus::kTwo}}},
          direction_axis(),
          size_axis(settings.sizes_or({kMiB, 16 * kMiB}))};
}

Family declare() {
  return {.name = "contention",
          .title = "A copy under CPU contention",
          .summary =
              "Pageable memory is copied while the CPUs are idle, while half of them are busy, or "
              "with only two CPUs.",
          .topic = Topic::kInterference,
          .measures = Measure::kRate,
          .axes = axes,
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"cpus", "busy"}, {"size", "1MiB"}},
          .fixture = fixture<Contention>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
