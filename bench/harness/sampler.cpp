#include "bench/harness/sampler.h"

#include <algorithm>
#include <utility>

namespace cumem {
namespace {

constexpr double kWarmUpInMinTimes = 0.2;
constexpr double kWallCapInMinTimes = 2;
constexpr double kSecondsBetweenLooks = 0.4e-3;
// A longer sample does not feel that it starts on another core's caches.
constexpr double kLongSampleSeconds = 3e-3;
// A still longer one sees its core both free and shared, whatever is found at its end.
constexpr double kLongestJudgedSeconds = 25e-3;
constexpr std::size_t kTriesForAFreeCore = 3;

}  // namespace

Sampler::Iterator Sampler::begin() {
  core_.find_free_core();
  last_seconds_ = sampling_.expected_seconds;
  if (!sampling_.warms_up) start_counting();
  next_sample({.counts = counting_, .is_first = true, .is_check = sampling_.round == 0});
  wall_.lap();
  return Iterator(*this);
}

void Sampler::next_sample(Sample::Role role) {
  current_.emplace(state_, role, last_seconds_ >= kLongSampleSeconds ? &core_ : nullptr);
}

bool Sampler::is_warm() {
  const double wanted =
      std::max(sampling_.warm_up_seconds, kWarmUpInMinTimes * sampling_.min_seconds);
  if (!current_->is_check()) return wall_.seconds() >= wanted;
  // Checking disturbs the caches, so the warm-up starts after it.
  wall_.lap();
  return last_seconds_ >= std::max(wanted, kLongSampleSeconds);
}

void Sampler::start_counting() {
  counting_ = true;
  static_cast<void>(state_.end());  // Starts the library's clocks without using up an iteration.
  state_.PauseTiming();
  wall_.lap();
}

bool Sampler::judge_samples() {
  const bool judged = last_seconds_ < kLongestJudgedSeconds;
  const bool free = !judged || core_.core_is_free();
  if (judged && (free || free_seconds_ == 0)) taken_.loop_seconds = core_.last_loop_seconds();
  for (; judged_ < taken_.seconds.size(); ++judged_) {
    if (!free) continue;
    taken_.on_free_core.push_back(judged_);
    free_seconds_ += taken_.seconds[judged_];
  }
  unjudged_seconds_ = 0;
  since_look_.lap();
  return free;
}

bool Sampler::has_enough() const {
  const std::size_t samples = taken_.seconds.size();
  if (sampling_.exact_samples) return std::cmp_greater_equal(samples, *sampling_.exact_samples);
  const double cap = kWallCapInMinTimes * sampling_.min_seconds;
  if (taken_.on_free_core.empty() && judged_ == samples) {
    if (core_.is_crowded()) return wall_.seconds() >= sampling_.min_seconds;
    return samples >= kTriesForAFreeCore && wall_.seconds() >= 2 * cap;
  }
  return free_seconds_ + unjudged_seconds_ >= sampling_.min_seconds || wall_.seconds() >= cap;
}

void Sampler::advance() {
  last_seconds_ = current_->seconds();
  if (current_->is_first()) taken_.first_seconds = last_seconds_;
  if (current_->counts()) {
    taken_.seconds.push_back(last_seconds_);
    taken_.parts.push_back(current_->parts());
    unjudged_seconds_ += last_seconds_;
    const bool looks = since_look_.seconds() >= kSecondsBetweenLooks || has_enough();
    const bool shared = looks && !judge_samples();
    if (looks && has_enough()) {
      current_.reset();
      state_.ResumeTiming();
      return hand_over();
    }
    // A long sample finds its own core. A short one needs the new core's caches warmed.
    if (shared && last_seconds_ < kLongSampleSeconds) {
      core_.find_free_core();
      return next_sample({});
    }
  } else if (!counting_ && is_warm()) {
    start_counting();
  }
  next_sample({.counts = counting_});
}

void Sampler::record_once(double seconds) {
  taken_ = {.seconds = {seconds}, .parts = {Counters()}, .on_free_core = {0}};
  hand_over();
}

void Sampler::hand_over() {
  for (const double seconds : taken_.seconds) state_.SetIterationTime(seconds);
  while (state_.KeepRunningBatch(std::ssize(taken_.seconds))) {
  }
}

}  // namespace cumem
