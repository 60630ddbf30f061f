#include "bench/harness/schedule.h"

#include <algorithm>
#include <map>

#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr int kMostRounds = 12;
constexpr int kMostRoundsInABudget = 100;
// Fewer can agree by luck.
constexpr int kRoundsToSettle = 5;
constexpr double kSettledWidth = 0.05;
constexpr int kMostRetakes = 2;
constexpr double kUsualDisturbance = 0.15;
// The wall time that a case may use for rounds beyond the fewest; in a small run, its share of
// the second figure.
constexpr double kCaseAllowanceInMinTimes = 5;
constexpr double kRunAllowanceSeconds = 10;

// Not where it would double the cost of a slow case, and made no difference in the first round.
bool needs_warm_up(const Round& first) {
  constexpr double kNoDifference = 1.25;
  return first.seconds < kSlowSampleSeconds || first.first_seconds > kNoDifference * first.seconds;
}

// The position that `key` has in `list`, which grows if the key is new.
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
  // The first round also checks, which takes about as long again.
  return rounds.back().wall_seconds / (rounds.size() == 1 ? 2 : 1);
}

int Schedule::affordable_rounds(const Sharers& sharers) const {
  if (plan_.budget_seconds) return kMostRoundsInABudget;
  double seconds = 0;
  for (const Slot slot : sharers) seconds += round_seconds(slot);
  const double allowance =
      std::max(kCaseAllowanceInMinTimes * plan_.min_seconds, kRunAllowanceSeconds / slots_);
  const double rounds = allowance * static_cast<double>(sharers.size()) / seconds;
  return static_cast<int>(std::clamp<double>(rounds, kFewestRounds, kMostRounds));
}

int Schedule::wanted_rounds(Slot slot, int affordable) const {
  if (plan_.rounds) return *plan_.rounds;
  const Measurement& measurement = results_.at(slot);
  const bool settled =
      measurement.calm() > 1 && measurement.estimate().relative_width() <= kSettledWidth;
  return settled ? std::min(affordable, kRoundsToSettle) : affordable;
}

int Schedule::most_rounds(int wanted, int affordable) const {
  if (!plan_.retakes) return wanted;
  // Where disturbance is the rule, a retake would meet it too, and is not worth a longer run.
  const bool worth_time = plan_.rounds || results_.disturbed_share() <= kUsualDisturbance;
  return worth_time ? wanted + kMostRetakes : std::min(wanted + kMostRetakes, affordable);
}

// A dear case that a rival beats by far would use the time that those in the running need.
bool Schedule::has_lost(Slot slot, const Group& group) const {
  constexpr double kDearShareOfBudget = 0.05;
  constexpr double kFarBehind = 2;
  const Measurement& own = results_.at(slot);
  // A group that shares memory holds more than rivals.
  if (!plan_.budget_seconds || plan_.rounds || own.taken() == 0 ||
      results_.cases()[slot.case_index].shares_memory ||
      round_seconds(slot) < kDearShareOfBudget * *plan_.budget_seconds) {
    return false;
  }
  return std::ranges::any_of(group.by_memory, [&](const Sharers& rival) {
    const Measurement& other = results_.at(rival.front());
    return !results_.closed(rival.front().case_index) && other.taken() > 0 &&
           kFarBehind * other.estimate().seconds < own.estimate().seconds;
  });
}

bool Schedule::is_due(Slot slot, int affordable, double phase) const {
  if (results_.closed(slot.case_index)) return false;
  const Measurement& measurement = results_.at(slot);
  const int wanted = wanted_rounds(slot, affordable);
  if (measurement.taken() >= most_rounds(wanted, affordable)) return false;
  if (plan_.rounds || plan_.budget_seconds) return measurement.calm() < wanted;
  // A process of its own is too dear for a retake that only adds to enough rounds.
  if (passes_ >= kMostRounds) return measurement.calm() < kFewestRounds;
  // A case with few rounds has them spread over the whole run.
  const double progress = passes_ / (kMostRounds - 1.0);
  const int by_now = 1 + static_cast<int>(progress * (wanted - 1) + phase);
  const int spare = most_rounds(wanted, affordable) - wanted;
  return measurement.calm() < std::min(wanted, by_now) && measurement.taken() < by_now + spare;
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
    // In its first round a neighbour may have borne the first use of their memory.
    const Case& one = results_.cases()[slot.case_index];
    const bool meets_new_memory = one.runs_last || (gets_memory && one.shares_memory);
    sampling.warms_up = plan_.warm_up_seconds > 0 || meets_new_memory ||
                        needs_warm_up(measurement.rounds().front());
  }
  if (plan_.exact_samples) sampling.exact_samples = (*plan_.exact_samples + round) / shares;
  if (plan_.budget_seconds) {
    // Shorter rounds, so that several fit. About half of a round is timed.
    const double share = *plan_.budget_seconds / slots_ / kRoundsToSettle / 2;
    sampling.min_seconds = std::min(sampling.min_seconds, share);
  }
  return sampling;
}

std::vector<Task> Schedule::due_tasks() const {
  std::vector<Task> tasks;
  for (const Group& group : groups_) {
    for (const Sharers& sharers : group.by_memory) {
      const int affordable = affordable_rounds(sharers);
      const std::size_t first = tasks.size();
      for (const Slot slot : sharers) {
        if (!is_due(slot, affordable, group.phase) || has_lost(slot, group)) continue;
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
    for (Sharers& sharers : group.by_memory) std::ranges::shuffle(sharers, random_);
  }
}

std::vector<Task> Schedule::next_pass() {
  if (passes_ > 0 || plan_.interleave) shuffle();
  std::vector<Task> tasks;
  do {
    tasks = due_tasks();
  } while (++passes_ < kMostRounds && tasks.empty());
  return tasks;
}

double Schedule::seconds_left() const {
  double seconds = 0;
  for (const Group& group : groups_) {
    for (const Sharers& sharers : group.by_memory) {
      const int affordable = std::min(kMostRounds, affordable_rounds(sharers));
      for (const Slot slot : sharers) {
        const int rounds = wanted_rounds(slot, affordable) - results_.at(slot).taken();
        seconds += std::max(0, rounds) * round_seconds(slot);
      }
    }
  }
  return seconds;
}

}  // namespace cumem
