#include "bench/families/axes.h"

namespace cumem {
namespace {

// When the arrays are small this is not three lifecycles: they share the driver's blocks, and using
// them pushes its state out of the cache.
class WorkingSet : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const MemoryKind& memory = memory_of(point());
    const std::size_t bytes = point().bytes();
    machine().admit(memory.demand(bytes) * 2 + memory.output_kind().demand(bytes));
    std::vector<std::unique_ptr<Buffer>> buffers;
    for (const MemoryKind* kind : {&memory, &memory, &memory.output_kind()}) {
      buffers.push_back(kind->make(spec_for(machine(), bytes)));
    }
    const Arrays arrays{bytes, {buffers[0].get(), buffers[1].get()}, buffers[2].get()};

    for (Sample& sample : samples()) {
      cool_pages_for(machine(), memory, bytes, buffers.size());
      sample.time([&] {
        for (const auto& buffer : buffers) buffer->acquire();
      });
      sample.add("first_write_seconds", seconds_of([&] { arrays.write_inputs(); }));
      if (sample.is_first()) set_counters(state, arrays.prove());
      sample.time("release_seconds", [&] {
        for (const auto& buffer : buffers) buffer->release();
      });
      if (machine().has_gpu()) check_release();
    }
  }
};

Axes axes(const Settings& settings) {
  // The costs rise in steps up to a few huge pages.
  const Sizes sizes = settings.sizes_or({4 * kKiB, 64 * kKiB, 256 * kKiB, 512 * kKiB, kMiB,
                                         1536 * kKiB, 2 * kMiB, 4 * kMiB, 8 * kMiB, 16 * kMiB});
  return {memory_axis(
              [](const MemoryKind& memory) { return memory.cpu_visible() && !memory.from_file; }),
          size_axis(sizes)};
}

Family declare() {
  return {.name = "working_set",
          .title = "Getting and releasing three arrays",
          .summary =
              "The three arrays of vector add are allocated and released together. Small arrays "
              "can then share one allocation of the driver's.",
          .topic = Topic::kCosts,
          .measures = Measure::kTime,
          .works_without_gpu = true,
          .axes = axes,
          .nightly = {{"size", "1MiB"}},
          .fixture = fixture<WorkingSet>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
