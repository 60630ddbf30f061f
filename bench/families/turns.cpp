#include "bench/families/turns.h"

#include "bench/families/sampling.h"
#include "bench/platform/cpu_caches.h"
#include "bench/platform/statistics.h"
#include "bench/platform/stopwatch.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

constexpr std::size_t kLargestCachedArray = 16 * kMiB;
constexpr int kTurns = 2;

// The driver makes the GPU's side of managed memory only when a kernel first needs it.
double first_use_seconds(const Machine& machine, const RouteKind& kind, const KernelCall& call) {
  std::vector<double> runs;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (Buffer* array : call.arrays.all()) array->release();
    for (Buffer* array : call.arrays.all()) array->acquire();
    KernelRun run(machine, kind, call);
    machine.gpu().empty_l2();
    call.arrays.write_inputs();
    runs.push_back(seconds_of([&run] { run.run(); }));
  }
  return median(runs);
}

}  // namespace

Counters costs_of_taking_turns(Machine& machine, const Strategy& strategy, KernelRun& run,
                               const KernelCall& call) {
  const Arrays& arrays = call.arrays;
  if (!strategy.route.crosses_link || strategy.memory.from_file) return {};
  if (arrays.bytes > kLargestCachedArray) return {};

  std::vector<double> writes;
  std::vector<double> runs;
  std::vector<double> reads;
  for (int turn = 0; turn < kTurns; ++turn) {
    reset_for_sample(run, machine.gpu());
    writes.push_back(seconds_of([&arrays] { arrays.write_inputs(); }));
    runs.push_back(seconds_of([&run] { run.run(); }));
    reads.push_back(
        seconds_of([&arrays] { benchmark::DoNotOptimize(checksum(arrays.output->host())); }));
  }
  Counters costs{{"refill_seconds", median(writes)},
                 {"fresh_inputs_seconds", median(runs)},
                 {"read_back_seconds", median(reads)}};
  if (strategy.memory.home == Home::kManaged) {
    costs["first_use_seconds"] = first_use_seconds(machine, strategy.route, call);
  }
  // For the next case on these arrays. Those that migrate are on the GPU, and would be drawn back.
  if (!strategy.route.migrates) {
    for (const Buffer* input : arrays.inputs) flush_from_caches(input->host(), machine.team());
  }
  return costs;
}

}  // namespace cumem
