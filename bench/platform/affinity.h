#pragma once

#include <vector>

#include "memory/thread_team.h"

namespace cumem {

// Sets the calling thread's affinity mask, which the threads that it then starts inherit.
void run_on(const std::vector<int>& cpus);

// Keeps the calling thread on those CPUs while it lives.
class OnCpus {
 public:
  explicit OnCpus(const std::vector<int>& cpus) { run_on(cpus); }
  OnCpus(const OnCpus&) = delete;
  OnCpus& operator=(const OnCpus&) = delete;
  ~OnCpus() { run_on(before_); }

 private:
  std::vector<int> before_ = allowed_cpus();
};

}  // namespace cumem
