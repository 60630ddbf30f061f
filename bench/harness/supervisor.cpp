#include "bench/harness/supervisor.h"

#include <algorithm>
#include <span>

#include "bench/harness/signals.h"
#include "bench/harness/worker_process.h"

namespace cumem {
namespace {

class Supervisor {
 public:
  Supervisor(const Options& options, Recorder& recorder) : options_(options), recorder_(recorder) {}

  void run_pass(std::vector<Task> tasks) {
    while (!tasks.empty() && !must_stop()) {
      const std::size_t done = run_worker(tasks);
      tasks.erase(tasks.begin(), tasks.begin() + static_cast<std::ptrdiff_t>(done));
      std::erase_if(tasks, [this](const Task& task) { return recorder_.closed(task); });
    }
  }

  [[nodiscard]] bool must_stop() const { return stop_requested() || recorder_.out_of_time(); }

 private:
  // Returns how many of the tasks have an outcome.
  std::size_t run_worker(std::span<const Task> tasks) {
    const auto work = [&](Worker& /*worker*/, const WorkerProcess::Measure& measure) {
      for (const Task& task : tasks) {
        if (!measure(recorder_.case_of(task), task.sampling)) break;
      }
    };
    WorkerProcess worker(options_, gpu_problem_, !recorder_.has_context(), work);
    const auto keep_waiting = [&] {
      recorder_.round_goes_on([&worker] { return worker.activity(); });
      recorder_.save_now_and_then();
      return !recorder_.out_of_time();
    };
    const auto report = worker.report(keep_waiting);
    if (must_stop()) return 0;
    const bool has_gpu = report && report->gpu_problem.empty();
    // A run opens the GPU many times, so one refusal after a success is not the last word.
    if (std::exchange(had_gpu_, has_gpu) && !has_gpu) return 0;
    if (!report) {
      const std::string failure = worker.start_failure();
      if (!gpu_problem_.empty()) throw std::runtime_error(failure + " as it started");
      gpu_problem_ = failure + " while it opened the device";
      return 0;
    }
    recorder_.machine_opened(*report);

    for (std::size_t done = 0; done < tasks.size(); ++done) {
      recorder_.round_started(tasks[done]);
      const auto outcome = worker.outcome(keep_waiting);
      if (!outcome && must_stop()) return done;
      recorder_.round_ended(tasks[done], outcome ? *outcome : worker.round_failure());
      if (!outcome || outcome->poisoned_gpu) return done + 1;
    }
    return tasks.size();
  }

  const Options& options_;
  Recorder& recorder_;
  std::string gpu_problem_;
  bool had_gpu_ = false;
};

}  // namespace

void supervise(const Options& options, Recorder& recorder) {
  Supervisor supervisor(options, recorder);
  while (!supervisor.must_stop()) {
    std::vector<Task> tasks = recorder.next_pass();
    if (tasks.empty()) break;
    supervisor.run_pass(std::move(tasks));
  }
}

void measure_in_process(const Options& options, Recorder& recorder) {
  Worker worker(options, {});
  recorder.machine_opened(worker.report(true));
  for (auto tasks = recorder.next_pass(); !tasks.empty(); tasks = recorder.next_pass()) {
    for (const Task& task : tasks) {
      if (recorder.out_of_time()) return;
      if (recorder.closed(task)) continue;
      recorder.round_started(task);
      recorder.round_ended(task, worker.measure(recorder.case_of(task), task.sampling));
      recorder.save_now_and_then();
    }
  }
}

}  // namespace cumem
