#pragma once

#include <cstdint>
#include <optional>

namespace cumem {

// The fewest of which one can be odd without moving the result.
inline constexpr int kFewestRounds = 3;

// A sample so long that the run cannot afford one that does not count.
inline constexpr double kSlowSampleSeconds = 0.02;

// What the flags say about how long to measure. Times and counts are for one repetition of a case.
struct RoundPlan {
  double min_seconds = 0.012;
  double warm_up_seconds = 0;
  std::optional<std::int64_t> exact_samples;
  std::optional<int> rounds;
  // Whether a disturbed round is taken again.
  bool retakes = true;
  // For the whole run.
  std::optional<double> budget_seconds;
  int repetitions = 1;
  bool interleave = false;
};

}  // namespace cumem
