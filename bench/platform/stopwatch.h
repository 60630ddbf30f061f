#pragma once

#include <chrono>
#include <utility>

namespace cumem {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return between(start_, Clock::now()); }

  // The time so far; starts again.
  double lap() {
    const Clock::time_point now = Clock::now();
    return between(std::exchange(start_, now), now);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static double between(Clock::time_point start, Clock::time_point end) {
    return std::chrono::duration<double>(end - start).count();
  }

  Clock::time_point start_ = Clock::now();
};

template <class Work>
double seconds_of(Work&& work) {
  const Stopwatch watch;
  std::forward<Work>(work)();
  return watch.seconds();
}

}  // namespace cumem
