#include "bench/harness/results.h"

#include <algorithm>

#include "bench/harness/disturbance.h"
#include "bench/platform/statistics.h"

namespace cumem {
namespace {

// One of Google Benchmark's statistics over the repetitions.
template <class Statistic>
Row aggregate(const Rows& repetitions, const std::string& name, Statistic statistic) {
  std::vector<double> real;
  std::vector<double> cpu;
  std::map<std::string, std::vector<double>> counters;
  for (const Row& row : repetitions) {
    real.push_back(row.real_seconds);
    cpu.push_back(row.cpu_seconds);
    for (const auto& [counter, value] : row.counters) counters[counter].push_back(value);
  }
  Row row = repetitions.front();
  row.aggregate = name;
  row.iterations = std::ssize(repetitions);
  row.real_seconds = statistic(real);
  row.cpu_seconds = statistic(cpu);
  for (const auto& [counter, values] : counters) row.counters[counter] = statistic(values);
  return row;
}

double variation(const std::vector<double>& values) {
  const double centre = mean(values);
  return centre == 0 ? 0 : standard_deviation(values) / centre;
}

}  // namespace

Results::Results(const Cases& cases, const RoundPlan& plan) : cases_(cases) {
  for (const Case& one : cases) {
    by_case_.push_back({std::vector(plan.repetitions, Measurement(plan.rounds, one.bound))});
  }
}

void Results::add(Slot slot, Outcome outcome) {
  if (closed(slot.case_index)) return;
  OfCase& one = by_case_[slot.case_index];
  one.status = outcome.status;
  one.message = outcome.message;
  if (outcome.status != Status::kMeasured) return;
  one.repetitions[slot.repetition].add(std::move(outcome.round), usual_);
}

void Results::survey_rounds() {
  std::vector<const Conditions*> all;
  std::vector<double> shared;
  for (const OfCase& one : by_case_) {
    for (const Measurement& measurement : one.repetitions) {
      for (const Round& round : measurement.rounds()) {
        all.push_back(&round.conditions);
        shared.push_back(static_cast<double>(round.shared_core_samples) /
                         static_cast<double>(round.samples));
      }
    }
  }
  if (all.empty()) return;
  usual_ = usual_conditions(all);
  shared_core_share_ = mean(shared);
  const auto disturbed = std::ranges::count_if(
      all, [this](const Conditions* one) { return is_disturbed(*one, usual_); });
  disturbed_share_ = static_cast<double>(disturbed) / static_cast<double>(all.size());
}

void Results::judge_again() {
  survey_rounds();
  // The pools of similar cases, and under an empty name all cases, by their bound.
  using Pool = std::pair<Bound, std::string_view>;
  std::map<Pool, std::vector<const RoundTimes*>> pools;
  for (std::size_t index = 0; index < by_case_.size(); ++index) {
    const Case& one = cases_[index];
    for (Measurement& measurement : by_case_[index].repetitions) {
      measurement.choose_rounds(usual_);
      pools[{one.bound, one.pool}].push_back(&measurement.counted_seconds());
      pools[{one.bound, ""}].push_back(&measurement.counted_seconds());
    }
  }
  std::map<Pool, double> spreads;
  for (const auto& [pool, times] : pools) spreads[pool] = typical_spread(times, pool.first);
  for (std::size_t index = 0; index < by_case_.size(); ++index) {
    const Case& one = cases_[index];
    const RunNoise noise{one.bound, spreads[{one.bound, one.pool}], spreads[{one.bound, ""}]};
    for (Measurement& measurement : by_case_[index].repetitions) measurement.estimate_with(noise);
  }
}

Rows Results::rows(std::size_t case_index, std::optional<double> pcie_bytes_per_second) const {
  const OfCase& one = by_case_[case_index];
  Row named{.case_name = cases_[case_index].name,
            .case_index = case_index,
            .family = cases_[case_index].family->name,
            .conditions = cases_[case_index].conditions};
  Rows rows;
  // A failure casts doubt on every round. A late skip, as when huge pages run out, does not.
  if (one.status != Status::kFailed) {
    for (const Measurement& measurement : one.repetitions) {
      if (measurement.taken() == 0) continue;
      named.repetitions = std::ssize(one.repetitions);
      named.repetition_index = &measurement - one.repetitions.data();
      rows.push_back(measurement.row(named, pcie_bytes_per_second));
    }
  }
  if (rows.empty() && closed(case_index)) {
    named.status = one.status;
    named.message = one.message;
    return {named};
  }
  if (rows.size() > 1) {
    rows.insert(rows.end(),
                {aggregate(rows, "mean", mean), aggregate(rows, "median", median),
                 aggregate(rows, "stddev", standard_deviation), aggregate(rows, "cv", variation)});
  }
  return rows;
}

}  // namespace cumem
