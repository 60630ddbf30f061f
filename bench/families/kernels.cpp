#include "bench/families/sampling.h"
#include "bench/families/turns.h"
#include "bench/harness/round_plan.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

class KernelOnHostData : public Fixture {
 public:
  KernelOnHostData(const Input& input, const Kernel* kernel, bool takes_turns)
      : Fixture(input), kernel_(*kernel), takes_turns_(takes_turns) {}

 private:
  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const std::size_t bytes = point().bytes();
    const Gpu& gpu = machine().gpu();
    const KernelCall call{kernel_, arrays_for(machine(), kernel_, strategy, bytes)};
    gpu.reset_reduction();
    KernelRun run(machine(), strategy.route, call);

    const auto verify = [&] {
      verify_output(kernel_, *call.arrays.output, bytes, machine().team());
    };
    sample_operation(state, samples(), gpu, run, {call.arrays.output}, verify);

    if (!strategy.route.launches_in_chunks) {
      count_apart(state, "kernel_seconds", [&] {
        reset_for_sample(run, gpu);
        return run.run_timing_kernel();
      });
    }
    if (takes_turns_ && round() < kFewestRounds) {
      const Counters costs = costs_of_taking_turns(machine(), strategy, run, call);
      if (!costs.empty() && is_first_round()) verify();
      set_counters(state, costs);
    }
    set_counters(state, call.arrays.prove());
    const std::size_t crossings = strategy.route.crosses_link ? 1 : 0;
    set_payload(state, crossings * kernel_.inputs * bytes, crossings * kernel_.output_bytes(bytes));
    set_bytes_a_sample(state, kernel_.arrays() * bytes);
  }

  const Kernel& kernel_;
  bool takes_turns_;
};

Family stream_family(const char* name, const char* title, const char* summary) {
  const Kernel* kernel = &kernel_named(name);
  return {.name = name,
          .title = title,
          .summary = summary,
          .topic = Topic::kKernels,
          .measures = Measure::kRate,
          .axes = [](const Settings& settings) -> Axes {
            return {strategy_axis(), size_axis(settings.sizes_or({kMiB, 256 * kMiB}))};
          },
          .leaves_out =
              [kernel](const Point& point) {
                return kernel->inputs == 0 && strategy_of(point).memory.from_file;
              },
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"size", "256MiB"}},
          .fixture = fixture<KernelOnHostData>(kernel, false)};
}

// The advice builds on it, so it runs at more sizes and has more counters.
Family vector_add_family() {
  return {.name = "vector_add",
          .title = "Vector add",
          .summary =
              "A kernel adds two input arrays into a third, timed from inputs in host memory to an "
              "output that the CPU can read.",
          .topic = Topic::kKernels,
          .measures = Measure::kRate,
          .leads = true,
          .axes = [](const Settings& settings) -> Axes {
            return {strategy_axis(), size_axis(usual_sizes(settings))};
          },
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<KernelOnHostData>(&kernel_named("vector_add"), true)};
}

std::vector<Family> declare() {
  return {
      vector_add_family(),
      stream_family("stream_read", "Sum of an array", "A kernel reads one array and sums it."),
      stream_family("stream_write", "Filling an array",
                    "A kernel writes one array and reads none."),
      stream_family("stream_copy", "STREAM copy", "A kernel copies one array into another: c = a."),
      stream_family("stream_scale", "STREAM scale",
                    "A kernel reads one array and writes another: c = 3a."),
      stream_family("stream_triad", "STREAM triad",
                    "A kernel reads two arrays and writes a third: c = a + 3b."),
      stream_family("stream_dot", "Dot product",
                    "A kernel reads two arrays and sums their products.")};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
