#include <algorithm>

#include "bench/families/axes.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

class CpuClear : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    machine().admit(memory_of(point()).demand(point().bytes()));
    const auto buffer = loaded(memory_of(point()), spec_for(machine(), point().bytes()));
    for (Sample& sample : samples()) {
      sample.time([&] { std::ranges::fill(buffer->host(), std::byte{0}); });
    }
    if (std::ranges::max(buffer->host()) != std::byte{0}) throw WrongResult("a byte is left");
    set_bytes_a_sample(state, point().bytes());
  }
};

const RegisterFamily kRegistered([]() -> Family {
  return {.name = "cpu_clear",
          .title = "Clearing an array",
          .summary = "One CPU thread fills an array with zeroes.",
          .topic = Topic::kAccess,
          .measures = Measure::kRate,
          .works_without_gpu = true,
          .axes = [](const Settings& settings) -> Axes {
            return {memory_axis(&MemoryKind::on_heap), size_axis(settings.sizes_or({kKiB, kMiB}))};
          },
          .nightly = {{"size", "1MiB"}},
          .fixture = fixture<CpuClear>()};
});

}  // namespace
}  // namespace cumem
