#include "bench/families/axes.h"

namespace cumem {
namespace {

class Lifecycle : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const MemoryKind& memory = memory_of(point());
    const std::size_t bytes = point().bytes();
    machine().admit(memory.demand(bytes));
    BufferSpec spec = spec_for(machine(), bytes);
    spec.keep_pool_warm = point().get<bool>("pool");
    const std::unique_ptr<Buffer> buffer = memory.make(spec);

    for (Sample& sample : samples()) {
      if (!spec.keep_pool_warm) cool_pages_for(machine(), memory, bytes);
      sample.time("allocate_seconds", [&] { buffer->allocate(); });
      sample.time("touch_seconds", [&] { buffer->touch(); });
      sample.time("pin_seconds", [&] { buffer->pin(); });
      if (sample.is_first()) set_counters(state, buffer->prove());
      sample.time("unpin_seconds", [&] { buffer->unpin(); });
      sample.time("free_seconds", [&] { buffer->free(); });
      if (machine().has_gpu()) check_release();
    }
    set_bytes_a_sample(state, bytes);
  }
};

Family declare() {
  const Axis pool{"pool", {{"", false}, {"warm", true}}};
  return {
      .name = "lifecycle",
      .title = "Getting and releasing an array",
      .summary = "One array is allocated, first touched, pinned, unpinned and freed.",
      .topic = Topic::kCosts,
      .measures = Measure::kTime,
      .leads = true,
      .works_without_gpu = true,
      .axes = [=](const Settings& settings) -> Axes {
        return {memory_axis(), pool, size_axis(dense_sizes(settings))};
      },
      .leaves_out =
          [](const Point& point) { return point.get<bool>("pool") && !memory_of(point).pooled; },
      .nightly = {{"size", "16MiB"}},
      .fixture = fixture<Lifecycle>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
