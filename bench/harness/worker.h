#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/harness/options.h"
#include "bench/harness/round.h"
#include "bench/platform/open_machine.h"

namespace cumem {

// Throws UsageError, with what to write instead, if the program has a BENCHMARK(f).
void refuse_plain_benchmarks(const Options& options);

// Opens the machine, and measures rounds on it through Google Benchmark. One in a process.
class Worker {
 public:
  Worker(const Options& options, const std::string& known_gpu_problem);

  // The first worker of a run is asked for the whole report, which takes longer.
  const MachineReport& report(bool whole);
  Outcome measure(const Case& one, const Sampling& sampling);
  void move_to(int cpu) const { core_.move_to(cpu); }

 private:
  [[nodiscard]] const Gpu* gpu() const;
  Round run_fixture(const Case& one, const Sampling& sampling);
  // Returns false if the GPU is lost to this process.
  bool recover_after(const Case& one);

  OpenMachine opened_;
  ConditionWatch watch_;
  CoreFinder core_;
};

}  // namespace cumem
