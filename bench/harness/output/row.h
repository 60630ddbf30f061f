#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/harness/round.h"

namespace cumem {

// Google Benchmark adds this to the name of every case.
inline constexpr std::string_view kTimingSuffix = "/manual_time";

// One repetition of a case, a statistic over its repetitions, or the reason why it has neither.
struct Row {
  std::string case_name;
  std::size_t case_index = 0;
  Status status = Status::kMeasured;
  std::string message;
  std::string aggregate;
  std::int64_t repetitions = 1;
  std::int64_t repetition_index = 0;
  std::int64_t iterations = 0;
  double real_seconds = 0;
  double cpu_seconds = 0;
  Counters counters;
  // The first part of the case's name, and the last parts, which it shares with the other
  // strategies.
  std::string family = {};
  std::string conditions = {};

  // Its times are then no seconds.
  [[nodiscard]] bool is_fraction() const { return aggregate == "cv"; }
  [[nodiscard]] std::string run_name() const { return case_name + std::string(kTimingSuffix); }
  [[nodiscard]] std::string name() const {
    return aggregate.empty() ? run_name() : run_name() + "_" + aggregate;
  }
};
using Rows = std::vector<Row>;

}  // namespace cumem
