#include "bench/families/axes.h"
#include "bench/platform/blocker.h"
#include "bench/platform/statistics.h"

namespace cumem {
namespace {

// Large enough that the driver does not serve it from a block that it already holds.
constexpr std::size_t kStallBytes = 4 * kMiB;
constexpr double kBlockerSeconds = 0.025;

enum class Call { kAlloc, kFree };

class Stall : public Fixture {
  using Fixture::Fixture;

  void SetUp(benchmark::State& state) override {
    machine().admit(memory_of(point()).demand(kStallBytes));
    BufferSpec spec = spec_for(machine(), kStallBytes);
    spec.keep_pool_warm = true;
    buffer_ = memory_of(point()).make(spec);
    buffer_->acquire();
    set_counters(state, buffer_->prove());
    if (call_ == Call::kAlloc) buffer_->release();
  }

  void BenchmarkCase(benchmark::State& state) override {
    const Blocker blocker;
    std::vector<double> waited;
    for (Sample& sample : samples()) {
      double seconds = 0;
      sample.time([&] {
        // A warm-up gains nothing from waiting.
        if (sample.counts()) blocker.start(kBlockerSeconds);
        seconds = seconds_of([this] { make_call(); });
      });
      sample.set_seconds(seconds);
      if (sample.counts()) waited.push_back(blocker.running() ? 0 : 1);
      blocker.wait();
      undo_call();
    }
    state.counters["waited_share"] = mean(waited);
    state.counters["idle_seconds"] = seconds_of([this] { make_call(); });
    state.counters["blocker_seconds"] = kBlockerSeconds;
    check_release();
  }

  void make_call() const {
    if (call_ == Call::kFree) return buffer_->release();
    buffer_->allocate();
    buffer_->pin();
  }
  void undo_call() const { call_ == Call::kFree ? buffer_->acquire() : buffer_->release(); }

  Call call_ = point().get<Call>("call");
  std::unique_ptr<Buffer> buffer_;
};

Family declare() {
  const Axis call{"call", {{"alloc", Call::kAlloc}, {"free", Call::kFree}}};
  return {.name = "stall",
          .title = "Getting and releasing memory beside a running kernel",
          .summary =
              "An array is allocated or freed while an unrelated kernel runs on another stream, to "
              "see whether the call waits for it.",
          .topic = Topic::kCosts,
          .measures = Measure::kWaiting,
          .leads = true,
          .axes = [=](const Settings& /*settings*/) -> Axes {
            return {memory_axis(), call};
          },
          .fixture = fixture<Stall>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
