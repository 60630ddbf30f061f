#include "memory/thread_team.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <thread>

namespace cumem {
namespace {

TEST(ThreadTeam, VisitsEveryByteOnceInTaskAfterTask) {
  ThreadTeam team(4);
  std::vector<int> visits(10'007);
  for (int task = 1; task <= 200; ++task) {
    team.for_each_piece(visits.size(), 100, 1 + task % 6,
                        [&](std::size_t offset, std::size_t bytes) {
                          for (std::size_t i = offset; i < offset + bytes; ++i) ++visits[i];
                        });
    ASSERT_EQ(std::ranges::count(visits, task), std::ssize(visits));
  }
}

// Runs `work` on a helper of a team of two, and on no other thread.
void on_a_helper(ThreadTeam& team, const std::function<void()>& work) {
  const ThreadTeam::PieceTask task = [&](std::size_t, std::size_t) { work(); };
  ThreadTeam::Job job(team, 2, {1, 2}, task);
  job.open(1);
  while (job.done_bytes() == 0) {
    job.call_helpers();
    std::this_thread::yield();
  }
}

TEST(ThreadTeam, RethrowsAHelpersErrorAndStaysUsable) {
  ThreadTeam team(2);
  EXPECT_THROW(on_a_helper(team, [] { throw std::runtime_error("helper"); }), std::runtime_error);
  EXPECT_NO_THROW(on_a_helper(team, [] {}));
}

TEST(ThreadTeam, CallersAtOnceShareNoMoreHelpersThanTheTeamHas) {
  ThreadTeam team(3);
  std::atomic<int> helping{0};
  std::atomic<bool> too_many{false};
  const auto call = [&] {
    const std::thread::id caller = std::this_thread::get_id();
    team.for_each_piece(200, 1, 8, [&](std::size_t, std::size_t) {
      const int helps = static_cast<int>(std::this_thread::get_id() != caller);
      if ((helping += helps) > 2) too_many = true;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      helping -= helps;
    });
  };
  std::future<void> other = std::async(std::launch::async, call);
  call();
  other.get();
  EXPECT_FALSE(too_many);
}

std::atomic<bool> is_held{false};
std::atomic<bool> may_go{false};

// As when a busy process has the helper's CPU.
TEST(ThreadTeam, AJobDoesNotWaitForAHelperThatHoldsNoPiece) {
  ThreadTeam team(2);
  std::atomic<pthread_t> helper{};
  const ThreadTeam::PieceTask task = [&](std::size_t, std::size_t) { helper = pthread_self(); };
  const auto old_handler = std::signal(SIGUSR1, [](int) {
    for (is_held = true; !may_go;) std::this_thread::yield();
  });
  {
    ThreadTeam::Job job(team, 3, {1, 2}, task);
    job.open(1);
    while (job.done_bytes() == 0) job.call_helpers();
    pthread_kill(helper, SIGUSR1);
    while (!is_held) std::this_thread::yield();
    job.open(3);
    while (job.do_piece()) {
    }
    EXPECT_EQ(job.done_bytes(), 3);
  }
  std::atomic<int> pieces{0};
  team.for_each_piece(10, 1, 2, [&](std::size_t, std::size_t) { ++pieces; });
  EXPECT_EQ(pieces, 10);
  may_go = true;
  std::signal(SIGUSR1, old_handler);
}

}  // namespace
}  // namespace cumem
