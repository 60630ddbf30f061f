#include "bench/families/turns.h"

#include "bench/core/pattern.h"
#include "bench/core/stopwatch.h"
#include "bench/families/families.h"

namespace cumem {
namespace {

constexpr std::size_t kLargestCachedArray = 16 * kMiB;
constexpr int kTurns = 7;

// The driver makes the GPU's side of managed memory only when a kernel first needs it.
double first_use_seconds(const Rig& rig, const RouteKind& kind, const Work& work) {
  std::vector<double> races;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (Buffer* array : work.arrays.all()) array->release();
    for (Buffer* array : work.arrays.all()) array->acquire();
    const std::unique_ptr<Route> route = kind.make(rig, work);
    rig.gpu().empty_l2();
    work.arrays.write_inputs();
    races.push_back(seconds_of([&route] { route->run(); }));
  }
  return quantile(races, 0.5);
}

}  // namespace

Counters costs_of_taking_turns(const Rig& rig, const Strategy& strategy, Route& route,
                               const Work& work) {
  const Arrays& arrays = work.arrays;
  if (!strategy.route.crosses_link || strategy.memory.from_file) return {};
  if (arrays.bytes > kLargestCachedArray) return {};

  std::vector<double> writes;
  std::vector<double> races;
  std::vector<double> reads;
  for (int turn = 0; turn < kTurns; ++turn) {
    to_start(route, rig.gpu());
    writes.push_back(seconds_of([&arrays] { arrays.write_inputs(); }));
    races.push_back(seconds_of([&route] { route.run(); }));
    reads.push_back(
        seconds_of([&arrays] { benchmark::DoNotOptimize(checksum(arrays.output->host())); }));
  }
  Counters costs{{"refill_seconds", quantile(writes, 0.5)},
                 {"fresh_inputs_seconds", quantile(races, 0.5)},
                 {"read_back_seconds", quantile(reads, 0.5)}};
  if (strategy.memory.home == Home::kManaged) {
    costs["first_use_seconds"] = first_use_seconds(rig, strategy.route, work);
  }
  return costs;
}

}  // namespace cumem
