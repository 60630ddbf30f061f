#include "bench/harness/fixture.h"

#include "bench/platform/statistics.h"

namespace cumem {

void Fixture::count_apart(benchmark::State& state, const char* counter,
                          const std::function<double()>& sample) const {
  constexpr std::size_t kMostSamples = 3;
  const double allowed_seconds = samples().sampling().min_seconds / 4;
  if (!is_first_round() && samples().taken().seconds.back() > allowed_seconds) return;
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
