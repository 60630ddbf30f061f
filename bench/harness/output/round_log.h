#pragma once

#include <filesystem>
#include <string>

#include "bench/harness/output/sink.h"
#include "bench/harness/round.h"

namespace cumem {

// A line of JSON for each round, for finding out why a number does not repeat.
class RoundLog {
 public:
  explicit RoundLog(const std::filesystem::path& path) : sink_(Sink::to_file(path)) {}

  void write(const std::string& case_name, int pass, double run_seconds, const Round& round);

 private:
  Sink sink_;
  bool emptied_ = false;
};

}  // namespace cumem
