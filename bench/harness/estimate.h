#pragma once

#include <cstddef>
#include <vector>

namespace cumem {

// A case's time, and the range in which an independent run's lands nine times in ten.
struct Estimate {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;

  [[nodiscard]] double relative_width() const { return (high_seconds - low_seconds) / seconds; }
};

// From the times of at least one round. `disturbed_share` is the share of them that were disturbed
// and could not be replaced.
Estimate estimate_from(const std::vector<double>& rounds, double disturbed_share = 0);

}  // namespace cumem
