#include "bench/families/workload/pacing.h"

#include <algorithm>
#include <cmath>

#include "bench/platform/statistics.h"

namespace cumem {
namespace {

constexpr double kSampleSeconds = 0.2;
// Long enough that three rounds of a few cameras have the 100 batches that a p99 needs.
constexpr double kPacedSampleSeconds = 0.3;
constexpr double kPollSeconds = 5e-6;

// For one batch of each thread.
double guessed_seconds(const Workload& workload) {
  constexpr double kGuessedBytesPerSecond = 10e9;
  return workload.threads *
         (workload.kernel_seconds + static_cast<double>(workload.bytes()) / kGuessedBytesPerSecond);
}

// The same for every strategy, since the latency of one that falls behind grows with the count.
std::size_t scheduled_batches(const Workload& workload) {
  constexpr double kMostBatches = 256;
  const double batches =
      kPacedSampleSeconds / std::max(1 / *workload.rate, guessed_seconds(workload));
  return std::clamp(std::round(batches), 1.0 + 2 * workload.in_flight, kMostBatches);
}

// Leaves out the first batches, which find the GPU idle, and the last, which no new ones follow.
// Lanes may finish in bunches, so what is left is a whole number of turns of all of them.
double steady_seconds_a_batch(std::vector<double> ends, const Workload& workload) {
  std::ranges::sort(ends);
  const std::ptrdiff_t lanes = workload.lanes();
  const std::ptrdiff_t steady = (std::ssize(ends) - 2 * lanes + workload.threads) / lanes * lanes;
  if (lanes == 1 || steady <= 0) return ends.back() / static_cast<double>(ends.size());
  return (ends[lanes - 1 + steady] - ends[lanes - 1]) / static_cast<double>(steady);
}

// Between its first and last batch, so that a latency beyond the period does not lower it.
double served_rate(const ThreadTimes& times, double offered) {
  if (times.back().latency() < 1 / offered) return offered;
  const double span = times.size() == 1 ? times[0].latency()
                                        : (times.back().finished - times.front().finished) /
                                              static_cast<double>(times.size() - 1);
  return std::min(offered, 1 / span);
}

}  // namespace

double measured_period(const Workload& workload) {
  constexpr double kLeastShortenedSeconds = 0.1;
  constexpr double kMargin = 20;
  const double period = 1 / *workload.rate;
  if (period <= 1) return period;
  return std::min(period, std::max(kLeastShortenedSeconds, kMargin * guessed_seconds(workload)));
}

Pace pace_of(const Workload& workload, int thread) {
  Pace pace{.in_flight = static_cast<std::size_t>(workload.in_flight)};
  if (workload.rate) {
    pace.period = measured_period(workload);
    if (workload.spread_arrivals) pace.first_arrival = *pace.period * thread / workload.threads;
  }
  if (workload.batches) {
    pace.least_batches = *workload.batches;
  } else if (workload.rate) {
    pace.least_batches = scheduled_batches(workload);
  } else {
    pace.least_batches = workload.lanes() == 1 ? 1 : 4 * pace.in_flight - 1;
    pace.until = kSampleSeconds;
  }
  return pace;
}

ThreadTimes drive(ThreadLanes& lanes, const Pace& pace) {
  ThreadTimes times;
  std::size_t ended = 0;
  const auto end_oldest = [&] {
    lanes.finish(ended % pace.in_flight);
    times[ended].finished = lanes.now();
    lanes.release(ended % pace.in_flight);
    times[ended++].released = lanes.now();
  };

  lanes.wait_until(0);
  while (times.size() < pace.least_batches || lanes.now() < pace.until) {
    const std::size_t under_way = times.size() - ended;
    if (under_way == pace.in_flight || (under_way > 0 && lanes.is_ready(ended % pace.in_flight))) {
      end_oldest();
      continue;
    }
    const double arrival =
        pace.period ? pace.first_arrival + *pace.period * static_cast<double>(times.size())
                    : lanes.now();
    if (under_way > 0 && lanes.now() < arrival) {
      lanes.wait_until(std::min(arrival, lanes.now() + kPollSeconds));
      continue;
    }
    lanes.wait_until(arrival);
    lanes.start(times.size() % pace.in_flight);
    times.push_back({.arrived = arrival});
  }
  while (ended < times.size()) end_oldest();
  // The idle end of the last period belongs to the CPU's share too.
  if (pace.period) lanes.wait_until(*pace.period * static_cast<double>(times.size()));
  return times;
}

SampleFigures figures_of(const std::vector<ThreadTimes>& threads, const Workload& workload) {
  SampleFigures figures;
  std::vector<double> ends;
  for (const ThreadTimes& times : threads) {
    for (const BatchTimes& batch : times) {
      figures.latencies.push_back(batch.latency());
      ends.push_back(batch.released);
      if (batch.latency() > workload.deadline_seconds.value_or(INFINITY))
        ++figures.missed_deadlines;
    }
    if (workload.rate) figures.batches_per_second += served_rate(times, *workload.rate);
  }
  if (workload.rate) {
    figures.seconds = mean(figures.latencies);
  } else {
    figures.seconds = steady_seconds_a_batch(std::move(ends), workload);
    figures.batches_per_second = 1 / figures.seconds;
  }
  return figures;
}

}  // namespace cumem
