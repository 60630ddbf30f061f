#include "bench/harness/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/platform/statistics.h"

namespace cumem {
namespace {

// docs/method.md explains the interval, and tests/gate_study/fit_interval.py fits these constants.
// Widths are in the logarithm of the time.
constexpr double kLeastHalfWidth = 0.005;
// The sampling error that the interval allows for, in standard errors.
constexpr double kStandardErrors = 2;
// The host drifts between runs, which more rounds do not average out. The drift is a multiple of
// the spread, up to a limit.
constexpr double kGpuDriftInSpreads = 1.35;
constexpr double kCpuDriftInSpreads = 2.5;
constexpr double kMostDrift = 0.12;
// Added when all rounds were disturbed, and in part when more than half were.
constexpr double kDisturbedHalfWidth = 0.35;

// A few rounds can agree by luck, so a case's variance is pooled with that of similar cases, which
// is weighted as this many rounds.
constexpr double kPooledRounds = 3;
// The spread that is assumed without evidence. It fades out over this many degrees of freedom.
constexpr double kAssumedGpuSpread = 0.028;
constexpr double kAssumedCpuSpread = 0.1;
constexpr double kDegreesToTrust = 4;
// A round this much slower than the case's time is an outlier, and is counted as no slower.
constexpr double kSlowestRound = 1.28;

constexpr double kShortestSeconds = 1e-15;

double time_of(const RoundTimes& rounds) {
  return std::inner_product(rounds.begin(), rounds.end(), round_weights(rounds).begin(), 0.0);
}

double spread_of(const RoundTimes& rounds) {
  const double slowest = kSlowestRound * time_of(rounds);
  std::vector<double> logarithms(rounds.size());
  std::ranges::transform(rounds, logarithms.begin(), [slowest](double seconds) {
    return std::log(std::max(kShortestSeconds, std::min(seconds, slowest)));
  });
  return standard_deviation(logarithms);
}

}  // namespace

std::vector<double> round_weights(const RoundTimes& rounds) {
  const double half = static_cast<double>(rounds.size()) / 2;
  std::vector<double> weights(rounds.size());
  double left = half;
  for (const std::size_t round : rising_order(rounds)) {
    weights[round] = std::clamp(left--, 0.0, 1.0) / half;
  }
  return weights;
}

double typical_spread(const std::vector<const RoundTimes*>& cases, Bound bound) {
  std::vector<double> spreads;
  double degrees = 0;
  for (const RoundTimes* rounds : cases) {
    if (rounds->size() < 2) continue;
    spreads.push_back(spread_of(*rounds));
    degrees += static_cast<double>(rounds->size() - 1);
  }
  const double assumed = (bound == Bound::kGpu ? kAssumedGpuSpread : kAssumedCpuSpread) *
                         std::sqrt(std::max(0.0, 1 - degrees / kDegreesToTrust));
  return spreads.empty() ? assumed : std::max(assumed, median(spreads));
}

Estimate estimate_from(const RoundTimes& rounds, const RunNoise& noise, double undisturbed_share) {
  const auto count = static_cast<double>(rounds.size());
  const double spread = std::sqrt((kPooledRounds * std::pow(noise.similar_spread, 2) +
                                   (count - 1) * std::pow(spread_of(rounds), 2)) /
                                  (kPooledRounds + count - 1));
  const double drift = (noise.bound == Bound::kGpu ? kGpuDriftInSpreads : kCpuDriftInSpreads) *
                       std::sqrt(spread * noise.run_spread);
  const double half_width =
      kLeastHalfWidth +
      std::hypot(std::min(drift, kMostDrift), kStandardErrors * spread / std::sqrt(count)) +
      kDisturbedHalfWidth * std::max(0.0, 1 - 2 * undisturbed_share);
  const double seconds = time_of(rounds);
  return {seconds, seconds * std::exp(-half_width), seconds * std::exp(half_width)};
}

}  // namespace cumem
