#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cumem {

// Those in the calling thread's affinity mask.
std::vector<int> allowed_cpus();

// Threads that outlive a task and sleep between tasks, each on CPUs of its own within the
// creator's affinity mask. One caller at a time.
class ThreadTeam {
 public:
  using Task = std::function<void()>;
  using PieceTask = std::function<void(std::size_t offset, std::size_t bytes)>;

  // `threads` counts the caller.
  explicit ThreadTeam(int threads);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  [[nodiscard]] int size() const { return static_cast<int>(helpers_.size()) + 1; }

  // Runs `lead` on the caller and `help` on up to `threads - 1` helpers, and rethrows the first
  // exception. A helper that wakes after `lead` has returned stays out, so that a short task never
  // waits for a wake-up: `lead` must be able to finish alone.
  void run(int threads, const Task& lead, const Task& help);

  // Cuts `bytes` into pieces and shares them among up to `threads` threads.
  void for_each_piece(std::size_t bytes, std::size_t piece_bytes, int threads,
                      const PieceTask& task);

 private:
  void serve();
  void stop();
  void spread_helpers();

  std::vector<int> cpus_;
  int callers_cpu_ = -1;
  std::mutex mutex_;
  std::condition_variable wanted_;
  const Task* task_ = nullptr;
  int vacancies_ = 0;
  std::atomic<int> working_{0};
  bool stopping_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> helpers_;
};

}  // namespace cumem
