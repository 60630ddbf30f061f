#include "memory/ring_schedule.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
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

TEST(RingShape, FollowsTheMachineAndTheArray) {
  EXPECT_EQ(RingShape::for_machine(1, 0, 1).threads, 1);
  EXPECT_EQ(RingShape::for_machine(2, 0, 1).threads, 2);
  const RingShape large = RingShape::for_machine(16, 300 * kMiB, 1);
  EXPECT_LT(RingShape::for_machine(16, 32 * kMiB, 1).chunk_bytes, large.chunk_bytes);
  EXPECT_LT(RingShape::for_machine(16, 300 * kMiB, 3).chunk_bytes, large.chunk_bytes);
  const RingShape tiny = large.fitted_to(4 * kKiB);
  EXPECT_EQ(tiny.threads, 1);
  EXPECT_EQ(tiny.chunk_bytes, tiny.piece_bytes);
}

// Slots of plain memory, and a thread for each submission in place of the GPU. It adds one to each
// byte, so a slot that is drained early or filled twice shows in the data and to ThreadSanitizer.
class Relay {
 public:
  Relay(const RingShape& shape, std::size_t bytes)
      : source(bytes),
        target(bytes),
        slots_(shape.slots, std::vector<unsigned char>(shape.chunk_bytes)),
        in_flight_(shape.slots) {
    std::mt19937 random(bytes);
    for (unsigned char& byte : source) byte = random() % 255;
  }

  RingSteps steps() {
    return {.fill =
                [this](const SlotChunk& place, Chunk piece, Stores /*stores*/) {
                  std::memcpy(at(place, piece), &source[piece.offset], piece.bytes);
                },
            .submit =
                [this](const SlotChunk& place) {
                  in_flight_[place.slot] = std::async(std::launch::async, [this, place] {
                    for (std::size_t i = 0; i < place.chunk.bytes; ++i) ++slots_[place.slot].at(i);
                  });
                },
            .finished =
                [this](int slot) {
                  return !in_flight_[slot].valid() ||
                         in_flight_[slot].wait_for(std::chrono::seconds(0)) ==
                             std::future_status::ready;
                },
            .drain =
                [this](const SlotChunk& place, Chunk piece, Stores /*stores*/) {
                  std::memcpy(&target[piece.offset], at(place, piece), piece.bytes);
                }};
  }

  std::vector<unsigned char> source;
  std::vector<unsigned char> target;

 private:
  unsigned char* at(const SlotChunk& place, Chunk piece) {
    return &slots_[place.slot].at(piece.offset - place.chunk.offset);
  }

  std::vector<std::vector<unsigned char>> slots_;
  std::vector<std::future<void>> in_flight_;
};

void run_untuned(const RingShape& shape, std::size_t bytes, const RingSteps& steps,
                 ThreadTeam& team) {
  RingTuner tuner(shape);
  run_ring(shape, bytes, steps, team, tuner);
}

TEST(RunRing, DeliversEveryByteForAnyShape) {
  std::mt19937 random(2);
  ThreadTeam team(6);
  for (int round = 0; round < 120; ++round) {
    const RingShape shape{1 + round % 6, static_cast<int>(1 + random() % 5), 100 + random() % 2000,
                          128};
    Relay relay(shape, 1 + random() % 12'000);
    run_untuned(shape, relay.source.size(), relay.steps(), team);
    for (unsigned char& byte : relay.source) ++byte;
    ASSERT_EQ(relay.target, relay.source) << "round " << round;
  }
}

TEST(RunRing, WorksInOneDirectionAlone) {
  const RingShape shape{3, 2, 512, 128};
  ThreadTeam team(shape.threads);
  for (const auto direction : {&RingSteps::fill, &RingSteps::drain}) {
    std::atomic<std::size_t> copied{0};
    std::size_t submitted = 0;
    RingSteps steps{.submit = [&](const SlotChunk& place) { submitted += place.chunk.bytes; },
                    .finished = [](int /*slot*/) { return true; }};
    steps.*direction = [&](const SlotChunk& /*place*/, Chunk piece, Stores /*stores*/) {
      copied += piece.bytes;
    };
    run_untuned(shape, 9999, steps, team);
    EXPECT_EQ(copied, 9999);
    EXPECT_EQ(submitted, 9999);
  }
}

TEST(RunRing, ServesSeveralCallersFromOneTeam) {
  const RingShape shape{3, 3, 512, 128};
  ThreadTeam team(shape.threads);
  const auto call = [&](std::size_t bytes) {
    Relay relay(shape, bytes);
    run_untuned(shape, bytes, relay.steps(), team);
    for (unsigned char& byte : relay.source) ++byte;
    return relay.target == relay.source;
  };
  std::vector<std::future<bool>> callers;
  for (std::size_t caller = 0; caller < 4; ++caller) {
    callers.push_back(std::async(std::launch::async, call, 30'000 + caller));
  }
  for (std::future<bool>& caller : callers) EXPECT_TRUE(caller.get());
}

TEST(RunRing, LeavesASlotAloneWhileAnEarlierRunHasItInFlight) {
  const RingShape shape{2, 3, 512, 128};
  ThreadTeam team(shape.threads);
  // Long enough for the threads to go to sleep.
  const auto vacant_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  const auto is_vacant = [&](int slot) {
    return slot != 1 || std::chrono::steady_clock::now() >= vacant_at;
  };
  std::atomic<std::size_t> filled{0};
  const auto fill = [&](const SlotChunk& place, Chunk piece, Stores /*stores*/) {
    if (is_vacant(place.slot)) filled += piece.bytes;
  };
  const auto submit = [](const SlotChunk& /*place*/) {};
  run_untuned(shape, 9999, {.fill = fill, .submit = submit, .finished = is_vacant}, team);
  EXPECT_EQ(filled, 9999);
}

TEST(RunRing, ReturnsWithItsLastChunksInFlightWhenNothingComesBack) {
  const RingShape shape{1, 6, 512, 128};
  ThreadTeam team(shape.threads);
  std::vector<bool> in_flight(shape.slots);
  run_untuned(shape, 300,
              {.fill = [](const SlotChunk& /*place*/, Chunk /*piece*/, Stores /*stores*/) {},
               .submit = [&](const SlotChunk& place) { in_flight[place.slot] = true; },
               .finished = [&](int slot) { return !in_flight[slot]; }},
              team);
  EXPECT_EQ(std::ranges::count(in_flight, true), 3);
}

TEST(RunRing, CoversEveryByteOnceWhileTheTunerChangesItsChunks) {
  const RingShape shape{2, 6, 16 * kMiB, kMiB};
  const std::size_t bytes = 2 * RingTuner::kStretchesToSettle * kStretchBytes + 5;
  ThreadTeam team(shape.threads);
  std::vector<int> visits(divide_up(bytes, shape.piece_bytes));
  std::size_t submitted = 0;
  std::size_t smaller = 0;
  const auto fill = [&](const SlotChunk& place, Chunk piece, Stores /*stores*/) {
    if (piece.offset < place.chunk.offset || piece.end() > place.chunk.end()) return;
    ++visits[piece.offset / shape.piece_bytes];
  };
  const auto submit = [&](const SlotChunk& place) {
    if (place.chunk.offset == submitted) submitted = place.chunk.end();
    if (place.chunk.bytes == shape.chunk_bytes / 2) ++smaller;
  };
  run_untuned(shape, bytes, {fill, submit, [](int /*slot*/) { return true; }, {}}, team);
  EXPECT_EQ(submitted, bytes);
  EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
  EXPECT_GT(smaller, 8);
}

TEST(RunRing, UsesSpareThreadsToStartFillingButNotToDrain) {
  const RingShape shape{3, 4, 4 * kMiB, kMiB};
  ThreadTeam team(shape.threads);
  RingTuner tuner(shape);
  for (int stretch = 0; stretch < RingTuner::kStretchesToSettle; ++stretch) {
    tuner.observe({.overall = 1e9, .link = 1e9, .thread = 1e10});
  }
  ASSERT_EQ(tuner.threads(), 1);
  const std::thread::id caller = std::this_thread::get_id();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  std::atomic<int> helped{0};
  const auto fill = [&](const SlotChunk& /*place*/, Chunk /*piece*/, Stores /*stores*/) {
    if (std::this_thread::get_id() != caller) ++helped;
    while (helped == 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  };
  const auto submit = [](const SlotChunk& /*place*/) {};
  // It ends before the tuner hears of it.
  run_ring(shape, 24 * kMiB, {fill, submit, [](int /*slot*/) { return true; }, {}}, team, tuner);
  EXPECT_GT(helped, 0);
  helped = 0;
  const auto drain = [&](const SlotChunk& /*place*/, Chunk /*piece*/, Stores /*stores*/) {
    if (std::this_thread::get_id() != caller) ++helped;
  };
  run_ring(shape, 24 * kMiB, {{}, submit, [](int /*slot*/) { return true; }, drain}, team, tuner);
  EXPECT_EQ(helped, 0);
}

TEST(RunRing, EndsWhenAnyStepThrows) {
  const RingShape shape{4, 3, 512, 128};
  ThreadTeam team(shape.threads);
  const auto fail = [](const SlotChunk& /*place*/, Chunk piece, Stores /*stores*/) {
    if (piece.offset >= 4096) throw std::runtime_error("copy");
  };
  for (int step = 0; step < 3; ++step) {
    Relay relay(shape, 20'000);
    RingSteps steps = relay.steps();
    if (step == 0) steps.fill = fail;
    if (step == 1) steps.drain = fail;
    if (step == 2) steps.finished = [](int /*slot*/) -> bool { throw std::runtime_error("query"); };
    EXPECT_THROW(run_untuned(shape, relay.source.size(), steps, team), std::runtime_error);
  }
}

}  // namespace
}  // namespace cumem
