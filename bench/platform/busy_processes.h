#pragma once

#include <sys/types.h>

#include <cstddef>
#include <vector>

namespace cumem {

// Processes that each keep a CPU busy. None outlives this object, or the thread that made it.
class BusyProcesses {
 public:
  explicit BusyProcesses(int count);
  BusyProcesses(const BusyProcesses&) = delete;
  BusyProcesses& operator=(const BusyProcesses&) = delete;
  ~BusyProcesses() { end(); }

 private:
  void end();

  pid_t parent_;
  std::vector<std::byte> stacks_;
  std::vector<pid_t> processes_;
};

}  // namespace cumem
