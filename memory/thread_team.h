#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace cumem {

// Those in the calling thread's affinity mask.
std::vector<int> allowed_cpus();

// Helper threads that sleep between jobs. Callers at the same time share them.
class ThreadTeam {
  struct Helper;
  struct Progress;

 public:
  using PieceTask = std::function<void(std::size_t offset, std::size_t bytes)>;

  // How a job is divided among threads.
  struct Division {
    std::size_t piece_bytes;
    // The most, with the caller.
    int threads;
    // One helper is woken for so many bytes that wait, or for each piece.
    std::size_t bytes_a_helper = 0;

    [[nodiscard]] int threads_for(std::size_t bytes) const;
  };

  // A range of bytes that the caller and the helpers claim in pieces, in order. The caller must be
  // able to finish it alone. It waits only for pieces that were claimed, never for a helper to wake
  // or to leave, which on a busy host can take a time slice.
  class Job {
   public:
    // No piece can be claimed until it is opened.
    Job(ThreadTeam& team, std::size_t bytes, const Division& division, const PieceTask& task);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    // Gives up the unclaimed pieces, and waits for the others.
    ~Job();

    // Opens the pieces that lie wholly within the first `bytes`.
    void open(std::size_t bytes);
    // Wakes a few helpers if pieces are waiting. Those wake the rest.
    void call_helpers();
    // The same for pieces that are about to be opened.
    void call_helpers_early(int helpers);
    [[nodiscard]] bool has_helpers() const;
    // Does a piece on the calling thread, unless none is open.
    bool do_piece();
    // The bytes before the first piece that is not done. Rethrows what a piece threw.
    std::size_t done_bytes();

   private:
    ThreadTeam& team_;
    std::shared_ptr<Progress> progress_;
    std::size_t done_pieces_ = 0;
  };

  // `threads` counts a caller. The helpers run on `cpus`.
  explicit ThreadTeam(int threads, const std::vector<int>& cpus = allowed_cpus());
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  [[nodiscard]] int size() const { return static_cast<int>(helpers_.size()) + 1; }

  // Cuts `bytes` into pieces and shares them among up to `threads` threads.
  void for_each_piece(std::size_t bytes, std::size_t piece_bytes, int threads,
                      const PieceTask& task);

 private:
  void wake(const std::shared_ptr<Progress>& job);
  void serve(Helper& helper);
  void stop();

  std::vector<std::unique_ptr<Helper>> helpers_;
  std::atomic<bool> stopping_{false};
};

}  // namespace cumem
