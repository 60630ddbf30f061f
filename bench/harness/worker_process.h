#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/harness/child_process.h"
#include "bench/harness/worker.h"

namespace cumem {

// A Worker in a child process, so that a case that hangs or crashes takes nothing else with it.
class WorkerProcess {
 public:
  // The child calls `measure` for each round. It returns false once the process has lost the GPU.
  using Measure = std::function<bool(const Case&, const Sampling&)>;
  using Work = std::function<void(Worker& worker, const Measure& measure)>;
  using KeepWaiting = std::function<bool()>;

  WorkerProcess(const Options& options, const std::string& known_gpu_problem, bool whole_report,
                const Work& work);

  // The report comes first, and then an outcome for each round. Both are empty if the process has
  // ended or timed out, if a signal asks to stop, or if `keep_waiting` says no.
  std::optional<MachineReport> report(const KeepWaiting& keep_waiting = [] { return true; });
  std::optional<Outcome> outcome(const KeepWaiting& keep_waiting = [] { return true; });

  // Why there was no report, such as "the worker hung", and why there was no outcome.
  std::string start_failure();
  Outcome round_failure();
  // The call that it is in, and its memory, which grows during a long pin and not during a hang.
  [[nodiscard]] std::string activity() const;

 private:
  double timeout_seconds_;
  ChildProcess child_;
};

}  // namespace cumem
