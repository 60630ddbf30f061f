#pragma once

#include <functional>
#include <string>

#include "bench/platform/stopwatch.h"

namespace cumem {

// One line on standard error, if that is a terminal: the running case and the time left.
class Progress {
 public:
  Progress();

  void begin_pass(std::size_t rounds);
  // At the start of each round.
  void show(const std::string& case_name, const std::function<double()>& seconds_left);
  void clear() const;

 private:
  bool visible_;
  int pass_ = 0;
  std::size_t rounds_ = 0;
  std::size_t started_ = 0;
  double seconds_left_ = 0;
  Stopwatch since_estimate_;
};

}  // namespace cumem
