#pragma once

#include <sys/time.h>

#include <csignal>
#include <string_view>

// The C library's time, memory and stack grow steeply with some expressions.
namespace cumem {

// Throws UsageError with the limit that the expression is past.
void check_filter_size(std::string_view expression);

// For what no count foresees, such as back-references. The library cannot be interrupted, so once
// an object has lived for its share of CPU time, it ends the program with a usage error.
class FilterTimeLimit {
 public:
  static constexpr std::size_t kNames = 2000;

  FilterTimeLimit();
  ~FilterTimeLimit();
  FilterTimeLimit(const FilterTimeLimit&) = delete;
  FilterTimeLimit& operator=(const FilterTimeLimit&) = delete;

  // Another share, for the next kNames names.
  static void renew();

 private:
  // A profiler's, perhaps.
  struct sigaction earlier_action_ {};
  itimerval earlier_timer_{};
};

}  // namespace cumem
