#include "bench/harness/estimate.h"

#include <algorithm>
#include <cmath>

#include "bench/platform/statistics.h"

namespace cumem {

Estimate estimate_from(const std::vector<double>& rounds, double disturbed_share) {
  std::vector<double> middle;
  for (const std::size_t round : middle_half(rounds)) middle.push_back(rounds[round]);
  const double seconds = mean(middle);
  std::vector<double> logarithms;
  for (const double round : rounds) logarithms.push_back(std::log(std::max(round, 1e-15)));
  const auto count = static_cast<double>(rounds.size());
  const double half = 0.01 + 2.5 * standard_deviation(logarithms) / std::sqrt(count) +
                      0.15 / (count * count) + 0.3 * disturbed_share;
  return {seconds, seconds * std::exp(-half), seconds * std::exp(half)};
}

}  // namespace cumem
