#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/platform/conditions.h"
#include "bench/platform/counters.h"

namespace cumem {

// One short visit to a case. Times are for one sample.
struct Round {
  std::int64_t samples = 0;
  // Means over the middle half of the samples.
  double seconds = 0;
  Counters parts;
  // The samples in rising order, thinned evenly if there are many. The last is the slowest of all.
  std::vector<double> spread;
  double first_seconds = 0;
  double cpu_seconds = 0;
  double bytes = 0;
  Counters counters;
  // The whole visit, with getting memory, warming up and checking.
  double wall_seconds = 0;
  Conditions conditions;
};

// The fields up to `spread`, from at least one sample.
Round round_of(const std::vector<double>& seconds, const std::vector<Counters>& parts);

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
