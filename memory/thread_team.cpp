#include "memory/thread_team.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>

#include "memory/backoff.h"
#include "memory/bytes.h"

namespace cumem {
namespace {

constexpr std::size_t kCacheLine = 64;

// A wake-up costs the waker microseconds, so each thread wakes a few and those wake the rest.
constexpr int kWakesAThread = 3;
// A helper with nothing to do spins for about as long as a large chunk takes to arrive.
constexpr std::chrono::microseconds kLinger{100};

}  // namespace

// A helper may hold this after the job has ended, but it touches `task` only for a claimed piece.
struct ThreadTeam::Progress {
  Progress(std::size_t all_bytes, const Division& division, const PieceTask& work)
      : bytes(all_bytes),
        piece_bytes(division.piece_bytes),
        pieces_a_helper(std::max<std::size_t>(1, division.bytes_a_helper / piece_bytes)),
        most_helpers(division.threads_for(bytes) - 1),
        task(work),
        done(divide_up(bytes, piece_bytes)) {}

  [[nodiscard]] bool is_all_claimed() const { return claimed >= done.size(); }

  [[nodiscard]] bool wants_a_helper() const {
    const int helping = helpers;
    if (helping >= most_helpers || is_all_claimed()) return false;
    return early_helpers > 0 || claimed + pieces_a_helper * helping < opened;
  }

  bool do_piece() {
    std::size_t piece = claimed;
    do {
      if (piece >= opened) return false;
    } while (!claimed.compare_exchange_weak(piece, piece + 1));
    try {
      const std::size_t offset = piece * piece_bytes;
      if (!failed) task(offset, std::min(piece_bytes, bytes - offset));
    } catch (...) {
      const std::lock_guard lock(error_mutex);
      if (!failed) error = std::current_exception();
      failed = true;
    }
    done[piece].store(true, std::memory_order_release);
    return true;
  }

  const std::size_t bytes;
  const std::size_t piece_bytes;
  const std::size_t pieces_a_helper;
  const int most_helpers;
  const PieceTask& task;
  std::vector<std::atomic<bool>> done;
  std::atomic<bool> failed{false};
  std::mutex error_mutex;
  std::exception_ptr error;
  alignas(kCacheLine) std::atomic<std::size_t> claimed{0};
  std::atomic<std::size_t> opened{0};
  alignas(kCacheLine) std::atomic<int> helpers{0};
  std::atomic<int> early_helpers{0};
};

struct alignas(kCacheLine) ThreadTeam::Helper {
  Helper() { sem_init(&alarm, 0, 0); }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { sem_destroy(&alarm); }

  // Whoever sets it gives the helper a job and posts the alarm.
  std::atomic<bool> awake{false};
  std::shared_ptr<Progress> job;
  sem_t alarm{};
  std::thread thread;
};

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

// No helper is bound to a CPU of its own, where a busy process would hold it up.
ThreadTeam::ThreadTeam(int threads, const std::vector<int>& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  while (size() < threads) helpers_.push_back(std::make_unique<Helper>());
  try {
    for (const std::unique_ptr<Helper>& helper : helpers_) {
      helper->thread = std::thread(&ThreadTeam::serve, this, std::ref(*helper));
      pthread_setaffinity_np(helper->thread.native_handle(), sizeof mask, &mask);
    }
  } catch (...) {
    stop();
    throw;
  }
}

ThreadTeam::~ThreadTeam() { stop(); }

void ThreadTeam::stop() {
  stopping_ = true;
  for (const std::unique_ptr<Helper>& helper : helpers_) sem_post(&helper->alarm);
  for (const std::unique_ptr<Helper>& helper : helpers_) {
    if (helper->thread.joinable()) helper->thread.join();
  }
}

// The first helpers are woken first, so that few cores' caches hold the data.
void ThreadTeam::wake(const std::shared_ptr<Progress>& job) {
  int woken = 0;
  for (const std::unique_ptr<Helper>& helper : helpers_) {
    if (woken == kWakesAThread || !job->wants_a_helper()) return;
    if (helper->awake || helper->awake.exchange(true)) continue;
    if (++job->helpers > job->most_helpers) {  // Another thread woke the last one.
      --job->helpers;
      helper->awake = false;
      return;
    }
    --job->early_helpers;
    ++woken;
    helper->job = job;
    sem_post(&helper->alarm);
  }
}

void ThreadTeam::serve(Helper& helper) {
  while (true) {
    while (sem_wait(&helper.alarm) != 0) {
    }
    if (stopping_) return;
    const std::shared_ptr<Progress> job = std::move(helper.job);
    wake(job);
    for (Backoff idle; !job->is_all_claimed(); spin()) {
      if (job->do_piece()) {
        idle = {};
      } else if (idle.elapsed() > kLinger) {
        break;
      }
    }
    helper.awake = false;
    --job->helpers;
  }
}

int ThreadTeam::Division::threads_for(std::size_t bytes) const {
  return static_cast<int>(
      std::clamp<std::size_t>(divide_up(bytes, piece_bytes), 1, std::max(threads, 1)));
}

ThreadTeam::Job::Job(ThreadTeam& team, std::size_t bytes, const Division& division,
                     const PieceTask& task)
    : team_(team), progress_(std::make_shared<Progress>(bytes, division, task)) {}

ThreadTeam::Job::~Job() {
  const std::size_t claimed = progress_->claimed.exchange(progress_->done.size());
  for (const Backoff backoff; done_pieces_ < claimed; ++done_pieces_) {
    while (!progress_->done[done_pieces_]) backoff.wait();
  }
}

void ThreadTeam::Job::open(std::size_t bytes) {
  Progress& job = *progress_;
  const std::size_t pieces = bytes >= job.bytes ? job.done.size() : bytes / job.piece_bytes;
  if (pieces > job.opened) job.opened = pieces;
}

void ThreadTeam::Job::call_helpers() { team_.wake(progress_); }

void ThreadTeam::Job::call_helpers_early(int helpers) {
  progress_->early_helpers = helpers;
  team_.wake(progress_);
}

bool ThreadTeam::Job::has_helpers() const { return progress_->helpers > 0; }

bool ThreadTeam::Job::do_piece() { return progress_->do_piece(); }

std::size_t ThreadTeam::Job::done_bytes() {
  const Progress& job = *progress_;
  while (done_pieces_ < job.done.size() && job.done[done_pieces_]) ++done_pieces_;
  if (job.failed) std::rethrow_exception(job.error);
  return std::min(job.bytes, done_pieces_ * job.piece_bytes);
}

void ThreadTeam::for_each_piece(std::size_t bytes, std::size_t piece_bytes, int threads,
                                const PieceTask& task) {
  Job job(*this, bytes, {piece_bytes, threads}, task);
  job.open(bytes);
  do {
    job.call_helpers();
  } while (job.do_piece());
  for (const Backoff backoff; job.done_bytes() < bytes;) backoff.wait();
}

}  // namespace cumem
