#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/strategies/arrays.h"

namespace cumem {

// What one experiment showed.
struct Observation {
  // A word that stays the same from run to run, for the gate to compare.
  std::string outcome;
  bool good = false;
  std::string detail;
  Counters figures = {};
};

struct Experiment {
  std::string name;
  Needs needs;
  // Runs in a process of its own.
  std::function<Observation(Machine&)> run;
  // Set for one that is never to be run.
  std::optional<Observation> foregone = std::nullopt;
};

// By experiment name.
class Observations {
 public:
  void add(const std::string& name, const Observation& observation) {
    by_name_[name] = observation;
  }
  [[nodiscard]] const Observation& at(const std::string& name) const { return by_name_.at(name); }
  [[nodiscard]] bool is(const std::string& name, std::string_view outcome) const {
    return at(name).outcome == outcome;
  }

 private:
  std::map<std::string, Observation> by_name_;
};

struct Answer {
  std::string answer;
  std::string why;
  std::string advice;
};

struct Question {
  std::string id;
  std::string text;
  std::vector<Experiment> experiments;
  std::function<Answer(const Observations&, const DeviceInfo&)> conclude;
};

Question mapped_file_question();
Question pinning_question();
Question managed_access_question();
Question free_stall_question();
Question managed_threads_question();

inline Answer undecided(const Observation& observation) {
  return {"The experiments could not tell.",
          "One ended as '" + observation.outcome + "': " + observation.detail + ".",
          "Fix that, and ask again."};
}

}  // namespace cumem
