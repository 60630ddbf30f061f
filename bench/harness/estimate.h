#pragma once

#include <vector>

namespace cumem {

// A case's time, and the interval in which another run's should land nine times in ten.
struct Estimate {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;

  [[nodiscard]] double relative_width() const { return (high_seconds - low_seconds) / seconds; }
};

// The times of a case's rounds.
using RoundTimes = std::vector<double>;

// What a case waits for. A busy host slows a CPU far more than a copy engine or a kernel.
enum class Bound { kCpu, kGpu };

// Each round's weight in the case's time, which is the mean of the faster half: whatever else the
// machine does can only slow a round.
std::vector<double> round_weights(const RoundTimes& rounds);

// The median spread of these cases, where a spread is the relative standard deviation of one case's
// rounds. While they have few rounds, it is at least what is usual for their bound.
double typical_spread(const std::vector<const RoundTimes*>& cases, Bound bound);

// What the rest of the run says about a case's noise.
struct RunNoise {
  Bound bound = Bound::kCpu;
  // The typical spread of similar cases, and of all cases with the same bound.
  double similar_spread = typical_spread({}, bound);
  double run_spread = similar_spread;
};

// There must be a round. `undisturbed_share` is the share of them that nothing disturbed.
Estimate estimate_from(const RoundTimes& rounds, const RunNoise& noise,
                       double undisturbed_share = 1);

}  // namespace cumem
