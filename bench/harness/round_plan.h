#pragma once

#include <cstdint>
#include <optional>

namespace cumem {

// The fewest of which one can be odd without moving the result.
inline constexpr int kFewestRounds = 3;

// What the flags say about how long to measure. Times and counts are for one repetition of a case.
struct RoundPlan {
  double min_seconds = 0.012;
  double warm_up_seconds = 0;
  std::optional<std::int64_t> exact_samples;
  std::optional<int> rounds;
  // For the whole run.
  std::optional<double> budget_seconds;
  int repetitions = 1;
  bool interleave = false;
};

}  // namespace cumem
