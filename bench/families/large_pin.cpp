#include "bench/families/axes.h"
#include "bench/strategies/kernel_run.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

constexpr std::size_t kJustUnder = 2 * kGiB - kMiB;
constexpr std::size_t kJustOver = 2 * kGiB + kMiB;

// One pin a round, as each takes up to a second and a warm-up would change nothing.
class LargePin : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const MemoryKind& memory = memory_of(point());
    machine().admit(memory.demand(point().bytes()));
    std::unique_ptr<Buffer> array = memory.make(spec_for(machine(), point().bytes()));
    double seconds = 0;
    try {
      seconds = seconds_of([&] { array->acquire(); });
    } catch (const CudaError& error) {
      if (point().bytes() != kJustOver) throw;
      // It may read as a lack of memory, which would only skip the case. If it is one, this throws.
      array = memory.make(spec_for(machine(), kJustUnder));
      array->acquire();
      throw std::runtime_error(
          std::string(
              "just under 2 GiB can be pinned, but not just over, as in some Linux releases; ") +
          error.what());
    }
    if (is_first_round()) sum_on_the_gpu(*array);
    set_counters(state, array->prove());
    state.counters["release_seconds"] = seconds_of([&] { array->release(); });
    check_release();
    samples().record_once(seconds);
  }

  // A call that pinned only a part of it may still have succeeded.
  void sum_on_the_gpu(Buffer& array) const {
    const Kernel& kernel = kernel_named("stream_read");
    const auto sum = loaded(memory_named("host_alloc"), spec_for(machine(), sizeof(double)));
    array.load();
    poison(*sum);
    machine().gpu().reset_reduction();
    const KernelCall call{kernel, {.bytes = array.size(), .inputs = {&array}, .output = sum.get()}};
    KernelRun(machine(), route_named("zero_copy"), call).run();
    verify_output(kernel, *sum, array.size(), machine().team());
  }
};

Axes axes(const Settings& settings) {
  return {memory_axis([](const MemoryKind& memory) {
            return memory.name == "host_alloc" || memory.name == "register_anon" ||
                   memory.name == "register_steps";
          }),
          size_axis(settings.sizes_or({kJustUnder, kJustOver}))};
}

Family declare() {
  return {.name = "large_pin",
          .title = "Pinning a large array",
          .summary =
              "An array of just under or just over 2 GiB is pinned. Some Linux releases cannot pin "
              "the larger one.",
          .topic = Topic::kCosts,
          .measures = Measure::kTime,
          .needs = {Capability::kMapHostMemory},
          .axes = axes,
          .nightly = {{"size", "2049MiB"}},
          .fixture = fixture<LargePin>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
