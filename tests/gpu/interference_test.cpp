#include "bench/families/interference/kernel_chain.h"
#include "bench/families/interference/neighbour.h"
#include "bench/families/interference/one_way.h"
#include "bench/strategies/verify.h"
#include "tests/gpu/gpu_test.h"

namespace cumem {
namespace {

using InterferenceTest = GpuTest;

TEST_F(InterferenceTest, AChainIsRightOnlyOnceItHasRun) {
  for (const Bound bound : {Bound::kMemory, Bound::kArithmetic}) {
    KernelChain chain(machine(), bound);
    chain.prepare_check();
    EXPECT_THROW(chain.verify(), WrongResult);
    chain.start(3, 2);
    chain.wait();
    EXPECT_EQ(chain.ended(), 3);
    EXPECT_NO_THROW(chain.verify());
  }
}

TEST_F(InterferenceTest, AMissingChunkShowsInEitherDirection) {
  const Stream& stream = machine().gpu().stream();
  for (const bool h2d : {true, false}) {
    const auto host = loaded(memory_named("host_alloc"), spec_for(machine(), kMiB + 4));
    const OneWay way(machine(), *host, h2d);
    way.prepare_check();
    way.enqueue({0, kMiB}, stream);
    stream.synchronize();
    EXPECT_THROW(way.verify(), WrongResult);
    way.enqueue({kMiB, 4}, stream);
    stream.synchronize();
    EXPECT_NO_THROW(way.verify());
  }
}

TEST_F(InterferenceTest, ANeighbourTakesActsInAnyOrderAndACopyThatWasNotMadeShows) {
  const Neighbour neighbour(machine(), Neighbour::Place::kThread);
  const auto prepare = [&](const char* name, Act act) {
    const auto memory = static_cast<std::size_t>(&memory_named(name) - memory_table().data());
    neighbour.prepare({act, memory, 17 * kMiB + 4, -1});
  };
  const auto perform = [&](const char* name, std::initializer_list<Act> acts) {
    for (const Act act : acts) {
      prepare(name, act);
      neighbour.start();
      EXPECT_GT(neighbour.finish(), 0);
      neighbour.check(true);
    }
  };
  using enum Act;
  perform("host_alloc", {kFree, kFree, kCopy, kPin, kPin, kCopy, kFree, kPin});
  perform("register_steps", {kPin, kFree});
  perform("pageable", {kRegister, kRegister, kCopy, kRegister});
  prepare("pageable", kCopy);
  EXPECT_THROW(neighbour.check(true), std::runtime_error);
}

}  // namespace
}  // namespace cumem
