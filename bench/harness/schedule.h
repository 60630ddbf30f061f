#pragma once

#include <optional>
#include <random>
#include <vector>

#include "bench/harness/results.h"
#include "bench/harness/sampler.h"

namespace cumem {

// One round to measure.
struct Task {
  Slot slot;
  Sampling sampling;
};

// Decides which cases get a further round, and when. A run is a series of passes, each in a process
// of its own; a pass gives a case at most one round for each repetition.
class Schedule {
 public:
  Schedule(const Results& results, const RoundPlan& plan, std::uint32_t seed);

  // The first pass holds every case. An empty one means that the run is complete.
  std::vector<Task> next_pass();

  [[nodiscard]] int passes_begun() const { return passes_; }
  // A rough figure, which leaves out the time to start processes.
  [[nodiscard]] double seconds_left() const;

 private:
  // Slots that share their memory, and so their cost.
  using MemoryGroup = std::vector<Slot>;
  struct Group {
    std::vector<MemoryGroup> by_memory;
    // From 0 to 1: staggers the groups that are not in every pass.
    double phase;
  };

  [[nodiscard]] double round_seconds(Slot slot) const;
  [[nodiscard]] bool is_short_of_time(Slot slot) const;
  // How many rounds fit the wall time that these slots are allowed.
  [[nodiscard]] int affordable_rounds(const MemoryGroup& slots) const;
  [[nodiscard]] int wanted_rounds(Slot slot, int affordable) const;
  // Including the retakes of disturbed rounds.
  [[nodiscard]] int most_rounds(Slot slot, int wanted, int affordable) const;
  [[nodiscard]] bool is_far_behind(Slot slot, const Group& group) const;
  [[nodiscard]] bool is_due(Slot slot, int affordable, double phase) const;
  [[nodiscard]] Sampling sampling_for(Slot slot, bool gets_memory) const;
  [[nodiscard]] std::vector<Task> due_tasks() const;
  void fit_into_longest_run();
  void shuffle();

  const Results& results_;
  RoundPlan plan_;
  std::mt19937 random_;
  std::vector<Group> groups_;
  double slots_;
  int passes_ = 0;
  // Set while the run is short of time: a case whose round takes longer gets one round fewer.
  std::optional<double> most_round_seconds_;
};

}  // namespace cumem
