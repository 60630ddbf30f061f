#include "bench/harness/round.h"

#include <algorithm>

#include "bench/platform/statistics.h"

namespace cumem {

Round round_of(const std::vector<double>& seconds, const std::vector<Counters>& parts) {
  Round round{.samples = std::ssize(seconds)};
  const std::vector<std::size_t> middle = middle_half(seconds);
  const auto count = static_cast<double>(middle.size());
  for (const std::size_t sample : middle) {
    round.seconds += seconds[sample] / count;
    for (const auto& [name, value] : parts[sample]) round.parts[name] += value / count;
  }

  constexpr std::size_t kMostKept = 200;
  std::vector<double> sorted = seconds;
  std::ranges::sort(sorted);
  const std::size_t kept = std::min(kMostKept, sorted.size());
  for (std::size_t i = 1; i <= kept; ++i) {
    round.spread.push_back(sorted[i * sorted.size() / kept - 1]);
  }
  return round;
}

}  // namespace cumem
