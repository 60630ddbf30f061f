#pragma once

#include <optional>
#include <vector>

#include "bench/harness/estimate.h"
#include "bench/harness/output/row.h"
#include "bench/harness/round.h"

namespace cumem {

// The rounds of one repetition of a case, and what they come to.
class Measurement {
 public:
  // With `most_counted`, no more than so many rounds enter the time.
  Measurement(std::optional<int> most_counted, Bound bound)
      : most_counted_(most_counted), noise_{bound} {}

  void add(Round round, const Conditions& usual);
  // Both of these become clearer as the run goes on.
  void choose_rounds(const Conditions& usual);
  void estimate_with(const RunNoise& noise);

  [[nodiscard]] const std::vector<Round>& rounds() const { return rounds_; }
  [[nodiscard]] int taken() const { return static_cast<int>(rounds_.size()); }
  [[nodiscard]] int undisturbed() const { return undisturbed_; }
  [[nodiscard]] const RoundTimes& counted_seconds() const { return counted_seconds_; }
  // These two need a round.
  [[nodiscard]] const Estimate& estimate() const { return estimate_; }
  // Fills in the times and the counters. The interval stays within what PCIe can carry, if
  // `pcie_bytes_per_second` is known.
  [[nodiscard]] Row row(Row named, std::optional<double> pcie_bytes_per_second = {}) const;

 private:
  std::optional<int> most_counted_;
  std::vector<Round> rounds_;
  int undisturbed_ = 0;
  int gpu_undisturbed_ = 0;
  // The positions and times of the rounds that enter the estimate.
  std::vector<std::size_t> counted_;
  RoundTimes counted_seconds_;
  RunNoise noise_;
  Estimate estimate_;
};

}  // namespace cumem
