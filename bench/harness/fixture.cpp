#include "bench/harness/fixture.h"

#include "bench/harness/round_plan.h"
#include "bench/platform/statistics.h"

namespace cumem {

void Fixture::count_apart(benchmark::State& state, const char* counter,
                          const std::function<double()>& sample) const {
  constexpr std::size_t kMostSamples = 3;
  const double allowed_seconds = samples().sampling().min_seconds / 4;
  const double sample_seconds = samples().taken().seconds.back();
  if (round() >= kFewestRounds && sample_seconds > allowed_seconds) return;
  if (!is_first_round() && sample_seconds >= kSlowSampleSeconds) return;
  std::vector<double> seconds;
  const Stopwatch wall;
  do {
    seconds.push_back(sample());
  } while (seconds.size() < kMostSamples && wall.seconds() < allowed_seconds);
  state.counters[counter] = median(seconds);
}

void set_counters(benchmark::State& state, const Counters& counters) {
  for (const auto& [name, value] : counters) state.counters[name] = value;
}

}  // namespace cumem
