#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "bench/platform/counters.h"
#include "bench/platform/stopwatch.h"

namespace cumem {

// What one round of a case is to do.
struct Sampling {
  double min_seconds = 0;
  double warm_up_seconds = 0;
  std::optional<std::int64_t> exact_samples;
  // How many rounds of this case and repetition went before.
  int round = 0;
};

// One turn of a fixture's loop. Only what it times counts.
class Sample {
 public:
  // The first of a case is its check.
  enum class Role { kCheck, kFirstOfRound, kWarmUp, kCounted };

  Sample(benchmark::State& state, Role role) : state_(&state), role_(role) {}

  // Adds `work` to the sample's time.
  template <class Work>
  double time(Work&& work) {
    if (counts()) state_->ResumeTiming();
    const double seconds = seconds_of(std::forward<Work>(work));
    if (counts()) state_->PauseTiming();
    seconds_ += seconds;
    return seconds;
  }
  // The same, and to a counter, so that such counters add up to the row's time.
  template <class Work>
  void time(const char* counter, Work&& work) {
    const double seconds = time(std::forward<Work>(work));
    add(counter, seconds);
  }
  // Replaces the time, for a case with a clock of its own.
  void set_seconds(double seconds) { seconds_ = seconds; }
  // A counter that is averaged over the same samples as the time.
  void add(const char* counter, double value) { parts_[counter] += value; }

  [[nodiscard]] bool counts() const { return role_ == Role::kCounted; }
  // The first of this round, which never counts.
  [[nodiscard]] bool is_first() const { return role_ <= Role::kFirstOfRound; }
  // The first of all rounds, in which a fixture checks the whole result, however slow that is.
  [[nodiscard]] bool is_check() const { return role_ == Role::kCheck; }

  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] const Counters& parts() const { return parts_; }

 private:
  benchmark::State* state_;
  Role role_;
  double seconds_ = 0;
  Counters parts_;
};

// The range of a fixture's loop: warms up, then samples. Google Benchmark's own loop keeps no
// single times and, with manual time, has no wall-clock cap; so this one hands it a finished batch.
class Sampler {
 public:
  class Iterator {
   public:
    explicit Iterator(Sampler& sampler) : sampler_(&sampler) {}
    Sample& operator*() const { return *sampler_->current_; }
    void operator++() { sampler_->advance(); }
    bool operator==(std::default_sentinel_t /*end*/) const { return !sampler_->current_; }

   private:
    Sampler* sampler_;
  };

  Sampler(benchmark::State& state, const Sampling& sampling) : state_(state), sampling_(sampling) {}

  Iterator begin();
  static std::default_sentinel_t end() { return {}; }
  // For a case that is one observation, and must not be warmed up.
  void record_once(double seconds);

  [[nodiscard]] const Sampling& sampling() const { return sampling_; }
  [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }
  [[nodiscard]] const std::vector<Counters>& parts() const { return parts_; }
  [[nodiscard]] double first_seconds() const { return first_seconds_; }

 private:
  void advance();
  [[nodiscard]] bool is_warm(const Sample& last);
  [[nodiscard]] bool has_enough() const;
  void hand_over();

  benchmark::State& state_;
  Sampling sampling_;
  std::optional<Sample> current_;
  Stopwatch wall_;
  double first_seconds_ = 0;
  double timed_seconds_ = 0;
  std::vector<double> seconds_;
  std::vector<Counters> parts_;
};

}  // namespace cumem
