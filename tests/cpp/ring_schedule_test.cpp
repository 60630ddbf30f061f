#include "memory/ring_schedule.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <future>
#include <random>

#include "memory/bytes.h"

namespace cumem {
namespace {

TEST(PlanChunks, CoversEveryLengthInAlignedChunksWithinTheLimit) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t bytes = 1 + random() % 100'000;
    const std::size_t largest = 64 * (1 + random() % 40);
    std::size_t covered = 0;
    for (const Chunk& chunk : plan_chunks(bytes, 64, largest)) {
      ASSERT_EQ(chunk.offset, covered);
      ASSERT_EQ(chunk.offset % 64, 0);
      ASSERT_TRUE(chunk.bytes > 0 && chunk.bytes <= largest);
      covered += chunk.bytes;
    }
    ASSERT_EQ(covered, bytes);
  }
}

TEST(PlanChunks, StartsAndEndsSmall) {
  std::vector<std::size_t> sizes;
  for (const Chunk& chunk : plan_chunks(23, 1, 4)) sizes.push_back(chunk.bytes);
  EXPECT_EQ(sizes, (std::vector<std::size_t>{1, 2, 4, 4, 4, 4, 2, 1, 1}));
}

TEST(RingShape, FollowsTheMachine) {
  EXPECT_EQ(RingShape::for_machine(1, 0).threads, 1);
  EXPECT_EQ(RingShape::for_machine(2, 0).threads, 2);
  const RingShape large = RingShape::for_machine(16, 300 * kMiB);
  EXPECT_LT(large.threads, 16);
  EXPECT_LT(RingShape::for_machine(16, 32 * kMiB).bytes(), large.bytes());
}

using Data = std::vector<std::byte>;

Data random_data(std::size_t bytes) {
  Data data(bytes);
  std::mt19937 random(bytes);
  std::ranges::generate(data, [&] { return static_cast<std::byte>(random()); });
  return data;
}

// A ring of plain memory, with a chain of threads in place of the stream. Memory that is used too
// early shows in the data and to ThreadSanitizer.
class Relay final : public Fences {
 public:
  Relay(std::size_t chunk_bytes, ThreadTeam& team)
      : memory_(RingShape::kChunks * chunk_bytes), ring(memory_, *this, team) {}

  RingPass pass(std::byte* host, std::byte* device, std::size_t bytes, bool to_device) {
    const auto copy = [=](std::byte* staged, Chunk piece) {
      std::byte* place = host + piece.offset;
      std::memcpy(to_device ? staged : place, to_device ? place : staged, piece.bytes);
    };
    const auto enqueue = [=, this](std::byte* staged, Chunk chunk) {
      std::byte* place = device + chunk.offset;
      then([=] {
        std::memcpy(to_device ? place : staged, to_device ? staged : place, chunk.bytes);
      });
    };
    return {bytes, copy, enqueue, {piece_bytes, threads}};
  }

  void then(const std::function<void()>& work) {
    last_ = std::async(std::launch::async, [work, before = last_]() mutable {
      if (before.valid()) std::exchange(before, {}).wait();
      work();
    });
  }
  void synchronize() const { last_.wait(); }

  void push() override { fences_.push_back(last_); }
  bool pop() override {
    if (fences_.front().wait_for(std::chrono::microseconds(20)) != std::future_status::ready)
      return false;
    fences_.pop_front();
    return true;
  }

  // There and back in two passes each, without waiting in between.
  bool returns(std::size_t bytes) {
    Data source = random_data(bytes);
    Data device(bytes);
    Data target(bytes);
    const std::size_t first = bytes / 3;
    ring.to_device(pass(source.data(), device.data(), first, true));
    ring.to_device(pass(&source[first], &device[first], bytes - first, true));
    ring.to_host(pass(&target[first], &device[first], bytes - first, false));
    ring.to_host(pass(target.data(), device.data(), first, false));
    return target == source && ring.idle();
  }

  std::size_t piece_bytes = 4 * kKiB;
  int threads = 3;

 private:
  Data memory_;
  std::deque<std::shared_future<void>> fences_;
  std::shared_future<void> last_;

 public:
  RingSchedule ring;
};

TEST(RingSchedule, DeliversEveryByteForAnyShape) {
  std::mt19937 random(2);
  ThreadTeam team(6);
  for (int round = 0; round < 100; ++round) {
    Relay relay(4 * kKiB * (1 + random() % 7), team);
    relay.piece_bytes = 4 * kKiB * (1 + random() % 5);
    relay.threads = 1 + round % 6;
    ASSERT_TRUE(relay.returns(1 + random() % 300'000)) << "round " << round;
  }
}

TEST(RingSchedule, DeliversPiecesThatOnlyHelpersCopy) {
  ThreadTeam team(5);
  Relay relay(600 * kKiB, team);
  relay.piece_bytes = 516 * kKiB;
  relay.threads = 5;
  EXPECT_TRUE(relay.returns(9 * kMiB + 1));
}

TEST(RingSchedule, ServesSeveralCallersFromOneTeam) {
  ThreadTeam team(3);
  std::vector<std::future<bool>> callers;
  for (std::size_t caller = 0; caller < 4; ++caller) {
    callers.push_back(std::async(std::launch::async, [&team, caller] {
      return Relay(8 * kKiB, team).returns(300'000 + caller);
    }));
  }
  for (std::future<bool>& caller : callers) EXPECT_TRUE(caller.get());
}

TEST(RingSchedule, PassesThatFitReturnAtOnceAndTheNextWaitsForTheirRoom) {
  ThreadTeam team(2);
  Relay relay(8 * kKiB, team);
  Data source = random_data(100'000);
  Data device(source.size());
  std::promise<void> kernel;
  relay.then([ended = kernel.get_future().share()] { ended.wait(); });
  const auto send = [&](std::size_t offset, std::size_t bytes) {
    relay.ring.to_device(relay.pass(&source[offset], &device[offset], bytes, true));
  };
  send(0, 10'000);
  send(10'000, 20'000);
  EXPECT_FALSE(relay.ring.idle());
  std::future<void> rest = std::async(std::launch::async, send, 30'000, 70'000);
  // Long enough for the threads to go to sleep.
  EXPECT_EQ(rest.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  kernel.set_value();
  rest.get();
  relay.synchronize();
  EXPECT_EQ(device, source);
}

TEST(RingSchedule, EndsWhenAnyStepThrowsAndServesAgain) {
  ThreadTeam team(4);
  Relay relay(8 * kKiB, team);
  Data host(200'000);
  Data device(host.size());
  for (const bool to_device : {true, false}) {
    for (RingPass::Step RingPass::*step : {&RingPass::copy, &RingPass::enqueue}) {
      RingPass pass = relay.pass(host.data(), device.data(), host.size(), to_device);
      pass.*step = [working = pass.*step](std::byte* staged, Chunk part) {
        if (part.offset > 50'000) throw std::runtime_error("step");
        working(staged, part);
      };
      EXPECT_THROW(to_device ? relay.ring.to_device(pass) : relay.ring.to_host(pass),
                   std::runtime_error);
      relay.synchronize();
      EXPECT_TRUE(relay.returns(100'000));
    }
  }
}

}  // namespace
}  // namespace cumem
