#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "bench/platform/stopwatch.h"

namespace cumem {

// A thread takes up to half as long again while the other hardware thread of its core is busy. In a
// virtual machine that is another guest's, and it comes and goes within tenths of a second. This
// tells the two states apart by timing a loop of some microseconds, which touches no memory.
class CoreFinder {
 public:
  // How much slower than its best the loop may be on a free core, as the clock rate varies too.
  static constexpr double kTolerance = 1.16;

  // Tries the CPUs, to learn what a free core does.
  CoreFinder();

  // Whether the calling thread has a core to itself now.
  bool core_is_free();
  // If it has not, tries its other CPUs for some milliseconds at most. Its affinity stays as it
  // was.
  void find_free_core();
  // Whether the last search came to nothing, or was not made because searching has used a tenth of
  // the time.
  [[nodiscard]] bool is_crowded() const { return crowded_; }

  [[nodiscard]] double last_loop_seconds() const { return last_seconds_; }

  // Moves the calling thread there if its affinity allows it, and leaves the affinity as it was.
  void move_to(int cpu) const;

 private:
  void move_on();
  bool search();

  std::vector<int> cpus_;
  std::size_t next_ = 0;
  double best_seconds_ = std::numeric_limits<double>::infinity();
  double last_seconds_ = 0;
  bool crowded_ = false;
  Stopwatch age_;
  double searching_seconds_ = 0;
};

}  // namespace cumem
