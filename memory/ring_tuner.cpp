#include "memory/ring_tuner.h"

#include <algorithm>
#include <cmath>

namespace cumem {
namespace {

// So that the ring catches up after a hiccup.
constexpr double kHeadroom = 1.1;
constexpr double kWeightOfLatest = 0.5;
// The variants take turns. The first stretch of a turn is mostly the last variant's, and is left
// out.
constexpr int kStretchesInATurn = 3;
constexpr int kTurnsForAVariant = 2;
// A smaller gain is likely noise, and choosing by it would make the rate differ from run to run.
constexpr double kClearGain = 1.06;
constexpr int kStretchesBetweenTrials = 1024;

}  // namespace

bool RingTuner::in_trial() const {
  return stretches_ < kTurnsForAVariant * kStretchesInATurn * static_cast<int>(kVariants);
}

int RingTuner::threads() const {
  if (needed_threads_ == 0) return limits_.threads;
  return static_cast<int>(
      std::min<double>(limits_.threads, std::ceil(kHeadroom * needed_threads_)));
}

Stores RingTuner::filling_stores() const {
  return (variant_ & 1U) == 0 ? Stores::kCached : Stores::kStreaming;
}

// A pass that does both tries one change at a time.
Stores RingTuner::draining_stores(bool also_fills) const {
  return (variant_ & 1U) == 0 || also_fills ? Stores::kStreaming : Stores::kCached;
}

std::size_t RingTuner::chunk_bytes() const {
  if ((variant_ & 2U) == 0) return limits_.chunk_bytes;
  return divide_up(limits_.chunk_bytes, 2);
}

void RingTuner::observe(const StretchRates& rates) {
  if (in_trial()) return continue_trial(rates.overall);
  if (++stretches_ == kStretchesBetweenTrials) {
    *this = RingTuner(limits_);
    return;
  }
  // The link alone would mislead: it is slow to read what a few threads have only just written,
  // which then seems to call for still fewer.
  const double wanted = std::max(rates.link, trial_rate_);
  // Capped, or one stall of a thread would keep all of them at work for long.
  const double needed = std::min(wanted / rates.thread, 2.0 * limits_.threads);
  needed_threads_ =
      needed_threads_ == 0 ? needed : std::lerp(needed_threads_, needed, kWeightOfLatest);
}

void RingTuner::continue_trial(double rate) {
  if (stretches_++ % kStretchesInATurn != 0) costs_.at(variant_) += 1 / rate;
  variant_ = stretches_ / kStretchesInATurn % kVariants;
  if (in_trial()) return;
  const auto best = static_cast<unsigned>(std::ranges::min_element(costs_) - costs_.begin());
  variant_ = costs_[0] > kClearGain * costs_.at(best) ? best : 0;
  trial_rate_ = kTurnsForAVariant * (kStretchesInATurn - 1) / costs_.at(variant_);
}

}  // namespace cumem
