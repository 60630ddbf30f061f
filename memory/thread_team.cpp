#include "memory/thread_team.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "memory/bytes.h"

namespace cumem {
namespace {

std::exception_ptr attempt(const ThreadTeam::Task& task) {
  try {
    task();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

ThreadTeam::ThreadTeam(int threads) : cpus_(allowed_cpus()) {
  try {
    for (int i = 1; i < threads; ++i) helpers_.emplace_back([this] { serve(); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadTeam::~ThreadTeam() { stop(); }

void ThreadTeam::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

// Left alone, the scheduler often wakes several helpers on one CPU, the caller's included, and a
// task of milliseconds is over before it moves them apart.
void ThreadTeam::spread_helpers() {
  const int cpu = sched_getcpu();
  if (std::exchange(callers_cpu_, cpu) == cpu) return;
  std::vector<int> others = cpus_;
  std::erase(others, cpu);
  if (others.size() < helpers_.size()) return;
  for (std::size_t helper = 0; helper < helpers_.size(); ++helper) {
    cpu_set_t own;
    CPU_ZERO(&own);
    for (std::size_t i = helper; i < others.size(); i += helpers_.size()) CPU_SET(others[i], &own);
    pthread_setaffinity_np(helpers_[helper].native_handle(), sizeof own, &own);
  }
}

void ThreadTeam::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wanted_.wait(lock, [this] { return stopping_ || vacancies_ > 0; });
    if (stopping_) return;
    --vacancies_;
    ++working_;
    const Task& task = *task_;
    lock.unlock();
    std::exception_ptr error = attempt(task);
    if (error) {
      const std::lock_guard error_lock(mutex_);
      if (!error_) error_ = std::move(error);
    }
    --working_;
    lock.lock();
  }
}

void ThreadTeam::run(int threads, const Task& lead, const Task& help) {
  const int wanted = std::min(threads, size()) - 1;
  if (wanted <= 0) return lead();
  spread_helpers();
  {
    const std::lock_guard lock(mutex_);
    task_ = &help;
    vacancies_ = wanted;
  }
  if (wanted == size() - 1) {
    wanted_.notify_all();
  } else {
    for (int i = 0; i < wanted; ++i) wanted_.notify_one();
  }
  const std::exception_ptr lead_error = attempt(lead);

  // The caller does not sleep here: the helpers are on their last piece, and a wake-up takes
  // longer.
  while (!mutex_.try_lock()) std::this_thread::yield();
  vacancies_ = 0;
  mutex_.unlock();
  while (working_ > 0) std::this_thread::yield();
  const std::exception_ptr helper_error = std::exchange(error_, nullptr);
  if (lead_error) std::rethrow_exception(lead_error);
  if (helper_error) std::rethrow_exception(helper_error);
}

void ThreadTeam::for_each_piece(std::size_t bytes, std::size_t piece_bytes, int threads,
                                const PieceTask& task) {
  std::atomic<std::size_t> next{0};
  const Task take_pieces = [&] {
    for (std::size_t offset = next.fetch_add(piece_bytes); offset < bytes;
         offset = next.fetch_add(piece_bytes)) {
      task(offset, std::min(piece_bytes, bytes - offset));
    }
  };
  const std::size_t useful = std::min<std::size_t>(threads, divide_up(bytes, piece_bytes));
  run(static_cast<int>(useful), take_pieces, take_pieces);
}

}  // namespace cumem
