#pragma once

#include <optional>
#include <vector>

#include "bench/harness/cases.h"
#include "bench/harness/measurement.h"
#include "bench/harness/round_plan.h"

namespace cumem {

// One repetition of one case.
struct Slot {
  std::size_t case_index;
  int repetition;
};

// All that a run has measured so far.
class Results {
 public:
  Results(const Cases& cases, const RoundPlan& plan);

  void add(Slot slot, Outcome outcome);
  // After a pass: judges every round and interval anew, by all that the run has seen.
  void judge_again();

  [[nodiscard]] const Conditions& usual() const { return usual_; }
  // Of all rounds so far.
  [[nodiscard]] double disturbed_share() const { return disturbed_share_; }
  [[nodiscard]] double shared_core_share() const { return shared_core_share_; }
  [[nodiscard]] const Cases& cases() const { return cases_; }
  [[nodiscard]] const Measurement& at(Slot slot) const {
    return by_case_[slot.case_index].repetitions[slot.repetition];
  }
  // It was skipped or has failed, and gets no more rounds.
  [[nodiscard]] bool closed(std::size_t case_index) const {
    return by_case_[case_index].status != Status::kMeasured;
  }
  // A row for each repetition that has a round, and their statistics; or one row with the reason
  // why there is no number; or none yet.
  [[nodiscard]] Rows rows(std::size_t case_index,
                          std::optional<double> pcie_bytes_per_second) const;

 private:
  struct OfCase {
    std::vector<Measurement> repetitions;
    Status status = Status::kMeasured;
    std::string message;
  };

  void survey_rounds();

  const Cases& cases_;
  std::vector<OfCase> by_case_;
  Conditions usual_;
  double disturbed_share_ = 0;
  double shared_core_share_ = 0;
};

}  // namespace cumem
