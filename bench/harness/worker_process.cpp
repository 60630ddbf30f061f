#include "bench/harness/worker_process.h"

#include <unistd.h>

#include <algorithm>

#include "bench/harness/messages.h"
#include "bench/platform/text.h"

namespace cumem {

WorkerProcess::WorkerProcess(const Options& options, const std::string& known_gpu_problem,
                             bool whole_report, const Work& work)
    : timeout_seconds_(options.timeout_seconds), child_([&](const ChildProcess::Send& send) {
        Worker worker(options, known_gpu_problem);
        send(worker.report(whole_report));
        work(worker, [&](const Case& one, const Sampling& sampling) {
          const Outcome outcome = worker.measure(one, sampling);
          send(outcome);
          return !outcome.poisoned_gpu;
        });
        _exit(0);  // The system takes the memory back sooner than the destructors would.
      }) {}

std::optional<MachineReport> WorkerProcess::report(const KeepWaiting& keep_waiting) {
  // However short the limit for a case, a driver may take this long to start.
  constexpr double kStartUpSeconds = 60;
  const auto message = child_.receive(std::max(timeout_seconds_, kStartUpSeconds), keep_waiting);
  return message ? std::optional(message->get<MachineReport>()) : std::nullopt;
}

std::optional<Outcome> WorkerProcess::outcome(const KeepWaiting& keep_waiting) {
  const auto message = child_.receive(timeout_seconds_, keep_waiting);
  return message ? std::optional(message->get<Outcome>()) : std::nullopt;
}

std::string WorkerProcess::start_failure() {
  return "the worker " + (child_.timed_out() ? "hung" : child_.how_it_ended());
}

Outcome WorkerProcess::round_failure() {
  if (!child_.timed_out()) return {Status::kFailed, "the worker " + child_.how_it_ended()};
  std::string message = fmt::format("timed out after {} s (--cumem_timeout)", timeout_seconds_);
  if (const auto call = child_.call()) {
    message += fmt::format(", the last {:.1f} s of it in {}", call->seconds, call->name);
  }
  return {Status::kFailed, message};
}

std::string WorkerProcess::activity() const {
  const auto call = child_.call();
  return (call ? "in " + call->name + ", " : "") +
         format_bytes(static_cast<double>(child_.resident_bytes())) + " resident";
}

}  // namespace cumem
