#pragma once

#include <chrono>
#include <thread>

namespace cumem {

// One turn of a busy wait. It never yields: beside a busy process that gives away a time slice.
inline void spin() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

// One wait. It spins at first, as most are shorter than a wake-up, and sleeps once it is long.
class Backoff {
 public:
  [[nodiscard]] std::chrono::duration<double> elapsed() const { return Clock::now() - start_; }
  [[nodiscard]] bool is_long() const { return elapsed() > kLong; }
  void wait() const { is_long() ? nap() : spin(); }
  static void nap() { std::this_thread::sleep_for(kNap); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kLong{2};
  static constexpr std::chrono::microseconds kNap{50};

  Clock::time_point start_ = Clock::now();
};

}  // namespace cumem
