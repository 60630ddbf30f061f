#include "bench/harness/disturbance.h"

#include <algorithm>

#include "bench/platform/core_finder.h"

namespace cumem {
namespace {

constexpr double kSlowMemory = 1.5;
// The case just before can double a launch. Another user of the GPU does far more.
constexpr double kSlowLaunch = 5;
constexpr double kMostQueuedShare = 0.2;
constexpr double kMostStolenShare = 0.1;
constexpr double kSlowClock = 0.95;

template <class Figure>
Figure quantile_of(const std::vector<const Conditions*>& all, Figure Conditions::*figure,
                   double share) {
  std::vector<Figure> known;
  for (const Conditions* one : all) {
    if (one->*figure > 0) known.push_back(one->*figure);
  }
  if (known.empty()) return 0;
  std::ranges::sort(known);
  return known[static_cast<std::size_t>(share * static_cast<double>(known.size()))];
}

bool is_slow(double during, double usual, double factor) {
  return usual > 0 && during > factor * usual;
}

}  // namespace

Conditions usual_conditions(const std::vector<const Conditions*>& all) {
  // On a crowded host a free core is the exception.
  return {.loop_seconds = quantile_of(all, &Conditions::loop_seconds, 0.1),
          .memory_seconds = quantile_of(all, &Conditions::memory_seconds, 0.5),
          .launch_seconds = quantile_of(all, &Conditions::launch_seconds, 0.5),
          .gpu_megahertz = quantile_of(all, &Conditions::gpu_megahertz, 0.5)};
}

bool is_disturbed(const Conditions& during, const Conditions& usual) {
  return is_gpu_disturbed(during, usual) || during.queued_share > kMostQueuedShare ||
         during.stolen_share > kMostStolenShare ||
         is_slow(during.loop_seconds, usual.loop_seconds, CoreFinder::kTolerance) ||
         is_slow(during.memory_seconds, usual.memory_seconds, kSlowMemory);
}

bool is_gpu_disturbed(const Conditions& during, const Conditions& usual) {
  // A GPU that is always at its power cap is not disturbed by it, and an idle one not throttled.
  return (during.gpu_throttled && during.gpu_megahertz < kSlowClock * usual.gpu_megahertz) ||
         is_slow(during.launch_seconds, usual.launch_seconds, kSlowLaunch);
}

}  // namespace cumem
