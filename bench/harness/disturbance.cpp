#include "bench/harness/disturbance.h"

#include "bench/platform/statistics.h"

namespace cumem {
namespace {

constexpr double kSlowReference = 2;
constexpr double kMostWaitedShare = 0.1;
constexpr double kMostStolenShare = 0.2;
constexpr double kSlowClock = 0.95;

template <class Figure>
Figure median_known(const std::vector<const Conditions*>& all, Figure Conditions::*figure) {
  std::vector<double> known;
  for (const Conditions* one : all) {
    if (one->*figure > 0) known.push_back(one->*figure);
  }
  return known.empty() ? 0 : static_cast<Figure>(median(known));
}

}  // namespace

Conditions usual_conditions(const std::vector<const Conditions*>& all) {
  return {.compute_seconds = median_known(all, &Conditions::compute_seconds),
          .memory_seconds = median_known(all, &Conditions::memory_seconds),
          .launch_seconds = median_known(all, &Conditions::launch_seconds),
          .gpu_megahertz = median_known(all, &Conditions::gpu_megahertz)};
}

bool is_disturbed(const Conditions& during, const Conditions& usual) {
  const auto slow = [&](double Conditions::*reference) {
    return usual.*reference > 0 && during.*reference > kSlowReference * usual.*reference;
  };
  // A GPU that is always at its power cap is not disturbed by it, and an idle one not throttled.
  const bool held_back =
      during.gpu_throttled && during.gpu_megahertz < kSlowClock * usual.gpu_megahertz;
  return held_back || during.waited_share > kMostWaitedShare ||
         during.stolen_share > kMostStolenShare || slow(&Conditions::compute_seconds) ||
         slow(&Conditions::memory_seconds) || slow(&Conditions::launch_seconds);
}

}  // namespace cumem
