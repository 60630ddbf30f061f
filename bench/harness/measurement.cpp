#include "bench/harness/measurement.h"

#include <algorithm>
#include <numeric>

#include "bench/harness/disturbance.h"
#include "bench/harness/round_plan.h"
#include "bench/platform/statistics.h"

namespace cumem {
namespace {

constexpr double kFewestSamplesForP99 = 100;

// The times of every round together, so that a stall stays visible even where the row's time
// ignores it.
class PooledTimes {
 public:
  PooledTimes(const std::vector<Round>& rounds, std::vector<double> Round::*spread,
              std::int64_t Round::*count) {
    for (const Round& round : rounds) {
      const auto times = static_cast<double>(round.*count);
      count_ += times;
      for (const double seconds : round.*spread) {
        seconds_and_weights_.emplace_back(seconds,
                                          times / static_cast<double>((round.*spread).size()));
      }
    }
    std::ranges::sort(seconds_and_weights_);
  }

  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double slowest() const { return seconds_and_weights_.back().first; }
  [[nodiscard]] double quantile(double share) const {
    double reached = 0;
    for (const auto& [seconds, weight] : seconds_and_weights_) {
      reached += weight;
      if (reached >= share * count_) return seconds;
    }
    return slowest();
  }

 private:
  std::vector<std::pair<double, double>> seconds_and_weights_;
  double count_ = 0;
};

Counters quantiles_of(const std::vector<Round>& rounds) {
  const PooledTimes samples(rounds, &Round::spread, &Round::samples);
  Counters quantiles{{"p10_seconds", samples.quantile(0.1)},
                     {"p50_seconds", samples.quantile(0.5)},
                     {"p90_seconds", samples.quantile(0.9)},
                     {"max_seconds", samples.slowest()}};
  if (samples.count() >= kFewestSamplesForP99) quantiles["p99_seconds"] = samples.quantile(0.99);

  const PooledTimes latencies(rounds, &Round::latency_spread, &Round::batches);
  if (latencies.count() == 0) return quantiles;
  quantiles["batches"] = latencies.count();
  quantiles["latency_p50_seconds"] = latencies.quantile(0.5);
  quantiles["latency_max_seconds"] = latencies.slowest();
  if (latencies.count() >= kFewestSamplesForP99) {
    quantiles["latency_p99_seconds"] = latencies.quantile(0.99);
  }
  return quantiles;
}

// Some are set in the first round only, which may not be among those that count.
Counters typical_counters(const std::vector<Round>& rounds) {
  std::map<std::string, std::vector<double>> values;
  for (const Round& round : rounds) {
    for (const auto& [name, value] : round.counters) values[name].push_back(value);
  }
  Counters typical;
  for (const auto& [name, all] : values)
    typical[name] = name.ends_with("_share") ? mean(all) : median(all);
  return typical;
}

double busier_direction_bytes(const Counters& counters) {
  double most = 0;
  for (const char* name : {"bytes_to_device", "bytes_to_host"}) {
    if (counters.contains(name)) most = std::max(most, counters.at(name));
  }
  return most;
}

}  // namespace

void Measurement::add(Round round, const Conditions& usual) {
  rounds_.push_back(std::move(round));
  choose_rounds(usual);
  estimate_with(noise_);
}

void Measurement::choose_rounds(const Conditions& usual) {
  counted_.resize(rounds_.size());
  std::iota(counted_.begin(), counted_.end(), 0);
  const auto first_disturbed = std::stable_partition(
      counted_.begin(), counted_.end(),
      [&](std::size_t round) { return !is_disturbed(rounds_[round].conditions, usual); });
  undisturbed_ = static_cast<int>(first_disturbed - counted_.begin());
  gpu_undisturbed_ = static_cast<int>(std::ranges::count_if(
      rounds_, [&](const Round& round) { return !is_gpu_disturbed(round.conditions, usual); }));

  // Disturbed rounds count only where there are too few others.
  const int counted = std::min(
      taken(), most_counted_.value_or(undisturbed_ >= kFewestRounds ? undisturbed_ : taken()));
  counted_.resize(counted);
  counted_seconds_.clear();
  for (const std::size_t round : counted_) counted_seconds_.push_back(rounds_[round].seconds);
}

void Measurement::estimate_with(const RunNoise& noise) {
  noise_ = noise;
  if (rounds_.empty()) return;
  const int undisturbed = noise.bound == Bound::kGpu ? gpu_undisturbed_ : undisturbed_;
  estimate_ =
      estimate_from(counted_seconds_, noise, undisturbed / static_cast<double>(counted_.size()));
}

Row Measurement::row(Row named, std::optional<double> pcie_bytes_per_second) const {
  Row row = std::move(named);
  row.real_seconds = estimate_.seconds;
  double shared_core_samples = 0;
  for (const std::size_t round : counted_) {
    row.iterations += rounds_[round].samples;
    shared_core_samples += static_cast<double>(rounds_[round].shared_core_samples);
  }

  row.counters = typical_counters(rounds_);
  row.counters.merge(quantiles_of(rounds_));
  const std::vector<double> weights = round_weights(counted_seconds_);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Round& round = rounds_[counted_[i]];
    row.cpu_seconds += weights[i] * round.cpu_seconds;
    for (const auto& [name, value] : round.parts) row.counters[name] += weights[i] * value;
  }
  if (const double bytes = rounds_[0].bytes; bytes > 0) {
    row.counters["bytes_per_second"] = bytes / estimate_.seconds;
  }
  row.counters["rounds"] = static_cast<double>(counted_.size());
  row.counters["disturbed_rounds"] = taken() - undisturbed_;
  row.counters["shared_core_share"] = shared_core_samples / static_cast<double>(row.iterations);
  const double shortest =
      pcie_bytes_per_second ? busier_direction_bytes(row.counters) / *pcie_bytes_per_second : 0;
  // A time below that is a fault for the reader to report, so it is left as it is.
  row.counters["low_seconds"] =
      std::max(estimate_.low_seconds, shortest <= estimate_.seconds ? shortest : 0);
  row.counters["high_seconds"] = estimate_.high_seconds;
  return row;
}

}  // namespace cumem
