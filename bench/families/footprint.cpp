#include <algorithm>

#include "bench/families/axes.h"
#include "bench/platform/os_memory.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

void count_growth(benchmark::State& state, std::string_view when, const Counters& growth) {
  for (const auto& [figure, bytes] : growth) {
    state.counters[fmt::format("{}_{}_bytes", when, figure)] = bytes;
  }
}

class Footprint : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const MemoryKind& memory = memory_of(point());
    const std::size_t bytes = point().bytes();
    machine().admit(memory.demand(bytes));
    // What the driver sets up once for a kind is not this array's.
    memory.make(spec_for(machine(), page_bytes()))->acquire();
    const std::unique_ptr<Buffer> buffer = memory.make(spec_for(machine(), bytes));

    const OsMemory os;
    double seconds = seconds_of([&] { buffer->acquire(); });
    count_growth(state, "held", os.growth());
    set_counters(state, buffer->prove());
    seconds += seconds_of([&] { buffer->release(); });
    Counters after = os.growth();
    count_growth(state, "after", after);

    if (machine().has_gpu()) check_release();
    state.counters["asked_bytes"] = static_cast<double>(bytes);
    state.counters["unreturned_bytes"] = std::max(0.0, own_bytes(after) + after["rss_file"]);
    samples().record_once(seconds);
  }
};

Axes axes(const Settings& settings) {
  Axis memory = memory_axis();
  memory.values.push_back(axis_value(mlock_control()));
  return {memory, size_axis(settings.sizes_or({256 * kMiB}))};
}

Family declare() {
  return {.name = "footprint",
          .title = "What the OS shows",
          .summary =
              "The operating system's memory figures are read while one array is held, and again "
              "after its release.",
          .topic = Topic::kCosts,
          .measures = Measure::kCounters,
          .leads = true,
          .works_without_gpu = true,
          .ignores = {"benchmark_min_time", "benchmark_min_warmup_time"},
          .axes = axes,
          .fixture = fixture<Footprint>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
