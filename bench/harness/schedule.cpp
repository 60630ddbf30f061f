#include "bench/harness/schedule.h"

#include <algorithm>
#include <map>

#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr int kMostRounds = 12;
constexpr int kMostRoundsInABudget = 100;
// A case has converged when its interval is this narrow. Fewer rounds can agree by luck.
constexpr int kRoundsToConverge = 5;
constexpr double kConvergedWidth = 0.05;
constexpr int kMostRetakes = 2;
// Above this share of disturbed rounds, a retake would probably be disturbed too.
constexpr double kUsualDisturbance = 0.15;
// The wall time that a case may spend on extra rounds is the larger of two: this multiple of
// --benchmark_min_time, and its share of this many seconds.
constexpr double kCaseAllowanceInMinTimes = 5;
constexpr double kRunAllowanceSeconds = 10;
// The wall time of all rounds together, for each repetition at the default --benchmark_min_time.
// With the starts of the workers, a default run then stays under five minutes on a loaded host.
constexpr double kLongestRunSeconds = 240;

// A warm-up doubles the cost of a slow case, so it is left out if the first round did not need it.
bool needs_warm_up(const Round& first) {
  constexpr double kNoDifference = 1.25;
  return first.seconds < kSlowSampleSeconds || first.first_seconds > kNoDifference * first.seconds;
}

// The element of `list` that belongs to `key`. A new key gets a new element.
template <class Element>
Element& element_for(const std::string& key, std::vector<Element>& list,
                     std::map<std::string, std::size_t>& positions) {
  const auto [found, is_new] = positions.try_emplace(key, list.size());
  if (is_new) list.emplace_back();
  return list[found->second];
}

}  // namespace

Schedule::Schedule(const Results& results, const RoundPlan& plan, std::uint32_t seed)
    : results_(results),
      plan_(plan),
      random_(seed),
      slots_(static_cast<double>(results.cases().size()) * plan.repetitions) {
  std::map<std::string, std::size_t> group_positions;
  std::map<std::string, std::size_t> memory_positions;
  for (std::size_t index = 0; index < results.cases().size(); ++index) {
    const Case& one = results.cases()[index];
    for (int repetition = 0; repetition < plan.repetitions; ++repetition) {
      const std::string key = fmt::format("{} {}", one.group, plan.interleave ? repetition : 0);
      Group& group = element_for(key, groups_, group_positions);
      element_for(key + " " + one.memory_key, group.by_memory, memory_positions)
          .push_back({index, repetition});
    }
  }
  for (Group& group : groups_) group.phase = std::uniform_real_distribution()(random_);
}

double Schedule::round_seconds(Slot slot) const {
  if (results_.closed(slot.case_index)) return 0;
  const std::vector<Round>& rounds = results_.at(slot).rounds();
  constexpr double kGuessedBytesPerSecond = 2e9;
  if (rounds.empty()) {
    const auto bytes = static_cast<double>(results_.cases()[slot.case_index].point.bytes());
    return plan_.min_seconds + bytes / kGuessedBytesPerSecond;
  }
  // The first round also checks the result, which takes about as long again.
  return rounds.back().wall_seconds / (rounds.size() == 1 ? 2 : 1);
}

// GPU-bound cases keep their rounds, since their narrow intervals would not hold with fewer.
bool Schedule::is_short_of_time(Slot slot) const {
  return most_round_seconds_ && results_.cases()[slot.case_index].bound == Bound::kCpu;
}

int Schedule::affordable_rounds(const MemoryGroup& slots) const {
  if (plan_.budget_seconds) return kMostRoundsInABudget;
  double seconds = 0;
  for (const Slot slot : slots) seconds += round_seconds(slot);
  const double allowance =
      std::max(kCaseAllowanceInMinTimes * plan_.min_seconds, kRunAllowanceSeconds / slots_);
  const double rounds = allowance * static_cast<double>(slots.size()) / seconds;
  const bool is_too_expensive = is_short_of_time(slots.front()) &&
                                seconds > *most_round_seconds_ * static_cast<double>(slots.size());
  const int fewest = is_too_expensive ? kFewestRounds - 1 : kFewestRounds;
  return static_cast<int>(std::clamp<double>(rounds, fewest, kMostRounds));
}

// Lowers the limit on a round's cost until the rest of the run fits, or no case is left to spare.
void Schedule::fit_into_longest_run() {
  most_round_seconds_.reset();
  if (plan_.rounds || plan_.budget_seconds) return;
  double left = kLongestRunSeconds * plan_.repetitions *
                std::max(1.0, plan_.min_seconds / RoundPlan().min_seconds);
  for (std::size_t index = 0; index < results_.cases().size(); ++index) {
    for (int repetition = 0; repetition < plan_.repetitions; ++repetition) {
      for (const Round& round : results_.at({index, repetition}).rounds()) {
        left -= round.wall_seconds;
      }
    }
  }
  constexpr double kStep = 0.8;
  for (double limit = kLongestRunSeconds; limit > plan_.min_seconds && seconds_left() > left;
       limit *= kStep) {
    most_round_seconds_ = limit;
  }
}

int Schedule::wanted_rounds(Slot slot, int affordable) const {
  if (plan_.rounds) return *plan_.rounds;
  const Measurement& measurement = results_.at(slot);
  const bool converged =
      measurement.undisturbed() > 1 && measurement.estimate().relative_width() <= kConvergedWidth;
  return converged ? std::min(affordable, kRoundsToConverge) : affordable;
}

int Schedule::most_rounds(Slot slot, int wanted, int affordable) const {
  if (!plan_.retakes) return wanted;
  const bool worth_time =
      plan_.rounds || (!is_short_of_time(slot) && results_.disturbed_share() <= kUsualDisturbance);
  return worth_time ? wanted + kMostRetakes : std::min(wanted + kMostRetakes, affordable);
}

// Under a time budget, an expensive case that takes twice as long as another strategy gets no more
// rounds, so that the time goes to the candidates.
bool Schedule::is_far_behind(Slot slot, const Group& group) const {
  constexpr double kExpensiveShareOfBudget = 0.05;
  constexpr double kFarBehind = 2;
  const Measurement& own = results_.at(slot);
  // A group that shares memory mixes families, whose times cannot be compared.
  if (!plan_.budget_seconds || plan_.rounds || own.taken() == 0 ||
      results_.cases()[slot.case_index].shares_memory ||
      round_seconds(slot) < kExpensiveShareOfBudget * *plan_.budget_seconds) {
    return false;
  }
  return std::ranges::any_of(group.by_memory, [&](const MemoryGroup& strategy) {
    const Measurement& other = results_.at(strategy.front());
    return !results_.closed(strategy.front().case_index) && other.taken() > 0 &&
           kFarBehind * other.estimate().seconds < own.estimate().seconds;
  });
}

bool Schedule::is_due(Slot slot, int affordable, double phase) const {
  if (results_.closed(slot.case_index)) return false;
  const Measurement& measurement = results_.at(slot);
  const int wanted = wanted_rounds(slot, affordable);
  if (measurement.taken() >= most_rounds(slot, wanted, affordable)) return false;
  if (plan_.rounds || plan_.budget_seconds) return measurement.undisturbed() < wanted;
  // Each further pass starts a process, which is only worth it for a case with too few rounds.
  if (passes_ >= kMostRounds) return measurement.undisturbed() < kFewestRounds;
  // A case with few rounds has them spread over the whole run.
  const double progress = passes_ / (kMostRounds - 1.0);
  const int by_now = 1 + static_cast<int>(progress * (wanted - 1) + phase);
  const int spare = most_rounds(slot, wanted, affordable) - wanted;
  return measurement.undisturbed() < std::min(wanted, by_now) &&
         measurement.taken() < by_now + spare;
}

Sampling Schedule::sampling_for(Slot slot, bool gets_memory) const {
  const Measurement& measurement = results_.at(slot);
  const int round = measurement.taken();
  const int shares = plan_.rounds.value_or(kFewestRounds);
  Sampling sampling{.min_seconds = plan_.min_seconds / shares,
                    .warm_up_seconds = plan_.warm_up_seconds,
                    .round = round};
  if (round > 0) {
    sampling.expected_seconds = measurement.estimate().seconds;
    // New memory needs a warm-up, even if the first round did not: another case may have used the
    // shared arrays before that round.
    const Case& one = results_.cases()[slot.case_index];
    const bool meets_new_memory = one.runs_last || (gets_memory && one.shares_memory);
    sampling.warms_up = plan_.warm_up_seconds > 0 || meets_new_memory ||
                        needs_warm_up(measurement.rounds().front());
  }
  if (plan_.exact_samples) sampling.exact_samples = (*plan_.exact_samples + round) / shares;
  if (plan_.budget_seconds) {
    // Rounds are shortened so that several fit the budget. About half of a round is timed.
    const double share = *plan_.budget_seconds / slots_ / kRoundsToConverge / 2;
    sampling.min_seconds = std::min(sampling.min_seconds, share);
  }
  return sampling;
}

std::vector<Task> Schedule::due_tasks() const {
  std::vector<Task> tasks;
  for (const Group& group : groups_) {
    for (const MemoryGroup& slots : group.by_memory) {
      const int affordable = affordable_rounds(slots);
      const std::size_t first = tasks.size();
      for (const Slot slot : slots) {
        if (!is_due(slot, affordable, group.phase) || is_far_behind(slot, group)) continue;
        tasks.push_back({slot, sampling_for(slot, tasks.size() == first)});
      }
    }
  }
  std::stable_partition(tasks.begin(), tasks.end(), [this](const Task& task) {
    return !results_.cases()[task.slot.case_index].runs_last;
  });
  return tasks;
}

void Schedule::shuffle() {
  std::ranges::shuffle(groups_, random_);
  for (Group& group : groups_) {
    std::ranges::shuffle(group.by_memory, random_);
    for (MemoryGroup& slots : group.by_memory) std::ranges::shuffle(slots, random_);
  }
}

std::vector<Task> Schedule::next_pass() {
  if (passes_ > 0 || plan_.interleave) shuffle();
  if (passes_ > 0) fit_into_longest_run();
  std::vector<Task> tasks;
  do {
    tasks = due_tasks();
  } while (++passes_ < kMostRounds && tasks.empty());
  return tasks;
}

double Schedule::seconds_left() const {
  double seconds = 0;
  for (const Group& group : groups_) {
    for (const MemoryGroup& slots : group.by_memory) {
      const int affordable = std::min(kMostRounds, affordable_rounds(slots));
      for (const Slot slot : slots) {
        const int rounds = wanted_rounds(slot, affordable) - results_.at(slot).taken();
        seconds += std::max(0, rounds) * round_seconds(slot);
      }
    }
  }
  return seconds;
}

}  // namespace cumem
