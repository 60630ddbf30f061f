// What someone who knows Google Benchmark writes first.
#include <cstdlib>

#include "bench/harness/family.h"

namespace cumem {
namespace {

void plain_function(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();  // NOLINT: the library's own idiom.
}

// On request only, since it stops the whole program.
const bool kHasPlainBenchmark = [] {
  if (std::getenv("CUMEM_PLAIN_BENCHMARK") == nullptr) return false;
  BENCHMARK(plain_function);
  return true;
}();

class StateLoop : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override { plain_function(state); }
};

// As the refusal shows it.
class SampleLoop : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& /*state*/) override {
    for (Sample& sample : samples()) sample.time([] { benchmark::ClobberMemory(); });
  }
};

Family loop_family(const char* name, const FixtureFactory& make) {
  return {.name = name,
          .topic = Topic::kKernels,
          .measures = Measure::kTime,
          .works_without_gpu = true,
          .axes = [](const Settings& /*settings*/) { return Axes(); },
          .fixture = make};
}

const RegisterFamily kRegistered([]() -> std::vector<Family> {
  return {loop_family("state_loop", fixture<StateLoop>()),
          loop_family("sample_loop", fixture<SampleLoop>())};
});

}  // namespace
}  // namespace cumem
