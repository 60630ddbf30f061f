#include "bench/harness/sampler.h"

#include <algorithm>

namespace cumem {
namespace {

using enum Sample::Role;

constexpr double kWarmUpInMinTimes = 0.2;
constexpr double kWallCapInMinTimes = 2;

}  // namespace

Sampler::Iterator Sampler::begin() {
  current_.emplace(state_, sampling_.round == 0 ? kCheck : kFirstOfRound);
  wall_.lap();
  return Iterator(*this);
}

bool Sampler::is_warm(const Sample& last) {
  const double wanted =
      std::max(sampling_.warm_up_seconds, kWarmUpInMinTimes * sampling_.min_seconds);
  if (last.is_first()) first_seconds_ = last.seconds();
  if (!last.is_check()) return wall_.seconds() >= wanted;
  // Checking disturbs the caches, which only a slow sample does not feel.
  wall_.lap();
  return last.seconds() >= std::max(wanted, sampling_.min_seconds);
}

bool Sampler::has_enough() const {
  if (sampling_.exact_samples) return std::ssize(seconds_) >= *sampling_.exact_samples;
  return timed_seconds_ >= sampling_.min_seconds ||
         wall_.seconds() >= kWallCapInMinTimes * sampling_.min_seconds;
}

void Sampler::advance() {
  if (current_->counts()) {
    seconds_.push_back(current_->seconds());
    parts_.push_back(current_->parts());
    timed_seconds_ += current_->seconds();
    if (has_enough()) {
      current_.reset();
      state_.ResumeTiming();
      return hand_over();
    }
  } else if (is_warm(*current_)) {
    static_cast<void>(state_.end());  // Starts the library's clocks without using up an iteration.
    state_.PauseTiming();
    wall_.lap();
  } else {
    current_.emplace(state_, kWarmUp);
    return;
  }
  current_.emplace(state_, kCounted);
}

void Sampler::record_once(double seconds) {
  seconds_ = {seconds};
  parts_.resize(1);
  timed_seconds_ = seconds;
  hand_over();
}

void Sampler::hand_over() {
  state_.SetIterationTime(timed_seconds_);
  while (state_.KeepRunningBatch(std::ssize(seconds_))) {
  }
}

}  // namespace cumem
