#include "bench/platform/core_finder.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "bench/platform/affinity.h"

namespace cumem {
namespace {

constexpr int kMostMoves = 24;
constexpr double kMostSearchingShare = 0.1;

// Several chains at once, so that it needs most of the core's issue slots.
[[gnu::noinline]] void busy_loop() {
  std::array<std::uint64_t, 4> chains = {1, 2, 3, 4};
  for (int step = 0; step < 8192; ++step) {
#pragma GCC unroll 4
    for (std::uint64_t& chain : chains) {
      chain += chain >> 3U;
      asm volatile("" : "+r"(chain));
    }
  }
}

}  // namespace

CoreFinder::CoreFinder() : cpus_(allowed_cpus()) {
  for (int move = 0; move < 2 * kMostMoves; ++move) {
    move_on();
    core_is_free();
  }
}

void CoreFinder::move_to(int cpu) const {
  if (std::ranges::count(cpus_, cpu) == 0) return;
  run_on({cpu});
  run_on(cpus_);
}

void CoreFinder::move_on() {
  if (cpus_.size() > 1) move_to(cpus_[next_++ % cpus_.size()]);
}

bool CoreFinder::core_is_free() {
  // A second try, as an interrupt may have hit the first.
  for (int attempt = 0; attempt < 2; ++attempt) {
    last_seconds_ = seconds_of(busy_loop);
    best_seconds_ = std::min(best_seconds_, last_seconds_);
    if (last_seconds_ <= kTolerance * best_seconds_) return true;
  }
  return false;
}

void CoreFinder::find_free_core() {
  crowded_ = !core_is_free();
  if (!crowded_ || searching_seconds_ > kMostSearchingShare * age_.seconds()) return;
  searching_seconds_ += seconds_of([this] { crowded_ = !search(); });
}

bool CoreFinder::search() {
  const int start = sched_getcpu();
  for (int move = 0; move < kMostMoves; ++move) {
    move_on();
    if (core_is_free()) return true;
  }
  // The best may be out of reach for good, as when the processor has warmed up.
  constexpr double kConcession = 1.01;
  best_seconds_ *= kConcession;
  if (cpus_.size() > 1) move_to(start);
  return false;
}

}  // namespace cumem
