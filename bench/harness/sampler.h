#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "bench/harness/round.h"
#include "bench/harness/sample.h"

namespace cumem {

// What one round of a case is to do.
struct Sampling {
  double min_seconds = 0;
  double warm_up_seconds = 0;
  std::optional<std::int64_t> exact_samples;
  // How many rounds of this case and repetition went before.
  int round = 0;
  // What a sample took in them.
  double expected_seconds = 0;
  bool warms_up = true;
  // Whether the next case may take over its arrays.
  bool keeps_memory = true;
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

  Sampler(benchmark::State& state, const Sampling& sampling, CoreFinder& core)
      : state_(state), sampling_(sampling), core_(core) {}

  Iterator begin();
  static std::default_sentinel_t end() { return {}; }
  // For a case that is one observation, and must not be warmed up.
  void record_once(double seconds);
  // For a sample of many batches. The row gets their quantiles over all rounds.
  void add_latency(double seconds) { taken_.latencies.push_back(seconds); }

  [[nodiscard]] const Sampling& sampling() const { return sampling_; }
  [[nodiscard]] const Samples& taken() const { return taken_; }

 private:
  void advance();
  void next_sample(Sample::Role role);
  bool is_warm();
  void start_counting();
  // Whether the core is free now, which is taken to hold for the samples since the last look.
  bool judge_samples();
  [[nodiscard]] bool has_enough() const;
  void hand_over();

  benchmark::State& state_;
  Sampling sampling_;
  CoreFinder& core_;
  std::optional<Sample> current_;
  bool counting_ = false;
  double last_seconds_ = 0;
  Samples taken_;
  std::size_t judged_ = 0;
  double unjudged_seconds_ = 0;
  double free_seconds_ = 0;
  Stopwatch wall_;
  Stopwatch since_look_;
};

}  // namespace cumem
