#pragma once

#include <vector>

namespace cumem {

// A case's time, and the range in which an independent run's should land nine times in ten.
struct Estimate {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;

  [[nodiscard]] double relative_width() const { return (high_seconds - low_seconds) / seconds; }
};

// The times of a case's rounds.
using RoundTimes = std::vector<double>;

// Each round's share in the case's time, which is the mean of the faster half: whatever else the
// machine does can only slow a round.
std::vector<double> round_weights(const RoundTimes& rounds);

// How far rounds typically lie apart, as a fraction, among cases of one kind. A few rounds can
// agree by luck, so each case borrows from this.
double typical_spread(const std::vector<const RoundTimes*>& kin);

// How far a reference's level moved over the run, from its readings in the order taken.
double drift_of(const std::vector<double>& readings);

// What the rest of the run says of a case's noise.
struct RunNoise {
  double kin_spread = typical_spread({});
  // The mean share of a round's samples that had a shared core.
  double shared_core_share = 0;
  // How far the host's memory wandered in speed, as a fraction.
  double memory_drift = 0;
};

// `calm_share` is the share of the rounds, at least one, that were not disturbed.
Estimate estimate_from(const RoundTimes& rounds, const RunNoise& noise, double calm_share = 1);

}  // namespace cumem
