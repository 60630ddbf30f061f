#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/platform/conditions.h"
#include "bench/platform/counters.h"

namespace cumem {

// The samples of one round.
struct Samples {
  std::vector<double> seconds;
  std::vector<Counters> parts;
  // The positions of those that were not found to share their core.
  std::vector<std::size_t> on_free_core;
  // The round's first, which may have been a warm-up.
  double first_seconds = 0;
  // The CoreFinder's loop beside the samples that make the round's time; 0 if it says nothing.
  double loop_seconds = 0;
  // Of every batch, where a sample holds many.
  std::vector<double> latencies = {};
};

// One short visit to a case. Times are for one sample.
struct Round {
  std::int64_t samples = 0;
  std::int64_t shared_core_samples = 0;
  // Their median; 0 without any.
  double shared_core_seconds = 0;
  // Means over the middle half of the samples that had a free core, or else of all.
  double seconds = 0;
  Counters parts;
  // The samples in rising order, thinned evenly if there are many. The last is the slowest of all.
  std::vector<double> spread;
  // The same for the latencies, and how many there were.
  std::vector<double> latency_spread;
  std::int64_t batches = 0;
  double first_seconds = 0;
  double cpu_seconds = 0;
  double bytes = 0;
  Counters counters;
  // The whole visit, with getting memory, warming up and checking.
  double wall_seconds = 0;
  // Where the measuring thread was at the end.
  int cpu = 0;
  Conditions conditions;
};

// As far as the samples tell. There must be one.
Round round_of(const Samples& samples);

enum class Status { kMeasured, kSkipped, kFailed };

// A round, or the reason why there is none.
struct Outcome {
  Status status = Status::kMeasured;
  std::string message;
  Round round;
  // After a sticky error only a new process can use the GPU.
  bool poisoned_gpu = false;
};

}  // namespace cumem
