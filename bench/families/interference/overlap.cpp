#include <algorithm>
#include <cmath>

#include "bench/families/interference/kernel_chain.h"
#include "bench/families/interference/one_way.h"
#include "bench/families/interference/overlapped.h"
#include "bench/families/sampling.h"
#include "bench/platform/text.h"
#include "kernels/busy_kernels.h"

namespace cumem {
namespace {

// A long transfer gets longer kernels, since a stream's queue holds only so many.
constexpr double kKernelsATransfer = 64;
// For those that end while the rest is enqueued.
constexpr std::size_t kSpareKernels = 16;
constexpr double kLeastOverlap = 0.25;

class Overlap : public Fixture {
  using Fixture::Fixture;

  void SetUp(benchmark::State& /*state*/) override {
    const RouteKind& route = strategy_of(point()).route;
    const auto bound = point().get<Bound>("kernel");
    const Demand besides =
        KernelChain::demand(machine().gpu().info(), bound) + route.ring_demand(machine());
    way_.emplace(machine(), shared_host_array(machine(), point(), besides), is_h2d(point()));
    transfer_ = route.make_transfer(machine(), way_->transfer());
    chain_.emplace(machine(), bound);
  }

  void BenchmarkCase(benchmark::State& state) override {
    time_each_alone();
    for (Sample& sample : samples()) {
      if (!sample.counts() && !sample.is_check()) continue;  // The runs above warmed it up.
      until_overlapped([&] { return run_both(sample); });
    }
    way_->prove();
    set_counters(state, transfer_->counters());
  }

  void time_each_alone() {
    const auto run_transfer = [this] {
      reset_for_sample(*transfer_, machine().gpu());
      return seconds_of([this] { transfer_->run(); });
    };
    transfer_idle_seconds_ = std::min(run_transfer(), run_transfer());
    idle_seconds_ = chain_->seconds_a_pass(1);
    const double passes_a_transfer = transfer_idle_seconds_ / idle_seconds_;
    passes_ = static_cast<unsigned>(
        std::clamp<double>(passes_a_transfer / kKernelsATransfer, 1, kernels::kMostPasses));
    if (passes_ > 1) idle_seconds_ = chain_->seconds_a_pass(passes_);
    kernels_ = kSpareKernels + static_cast<std::size_t>(1.5 * passes_a_transfer / passes_);
  }

  Miss run_both(Sample& sample) {
    if (sample.is_check()) {
      way_->prepare_check();
      chain_->prepare_check();
    }
    reset_for_sample(*transfer_, machine().gpu());
    // The kernels after the first `before`, up to the first `after`, lie wholly within the
    // transfer.
    std::size_t before = 0;
    std::size_t after = 0;
    double seconds = 0;
    sample.time([&] {
      chain_->start(kernels_, passes_);
      const std::size_t already = chain_->ended();
      while (chain_->ended() == already && already < kernels_) {
      }
      // A copying kernel waits for the one that has just begun, which is therefore left out.
      before = chain_->ended() + 1;
      seconds = seconds_of([this] { transfer_->run(); });
      after = chain_->ended();
    });
    chain_->wait();
    if (sample.is_check()) {
      way_->verify();
      chain_->verify();
    }

    if (after == kernels_) {
      const double chain_seconds = chain_->seconds_between(1, kernels_);
      kernels_ *= 2;
      return fmt::format(
          "the transfer takes {} alone, but outlasted {} of kernels; it may wait for them",
          format_seconds(transfer_idle_seconds_), format_seconds(chain_seconds));
    }
    const double span = after > before ? chain_->seconds_between(before, after) : 0;
    // A longer span means that this thread was held up, and some kernels ran alone.
    if (span < kLeastOverlap * seconds || span > seconds) {
      return fmt::format("whole kernels of {} cover too little of a transfer of {}",
                         format_seconds(idle_seconds_ * passes_), format_seconds(seconds));
    }
    const double pass_seconds = span / static_cast<double>((after - before) * passes_);
    sample.set_seconds(pass_seconds);
    sample.add("idle_seconds", idle_seconds_);
    sample.add("kernel_slowdown_ratio", pass_seconds / idle_seconds_);
    sample.add("transfer_seconds", seconds);
    sample.add("transfer_idle_seconds", transfer_idle_seconds_);
    sample.add("transfer_slowdown_ratio", seconds / transfer_idle_seconds_);
    sample.add("overlap_share", span / seconds);
    return {};
  }

  std::optional<OneWay> way_;
  std::unique_ptr<Operation> transfer_;
  std::optional<KernelChain> chain_;
  double transfer_idle_seconds_ = 0;
  double idle_seconds_ = 0;
  unsigned passes_ = 1;
  std::size_t kernels_ = 0;
};

// How memory was pinned makes no difference to the GPU, so one kind stands for all.
bool is_a_route_of_its_own(const Strategy& strategy) {
  const MemoryKind& memory = strategy.memory;
  return (memory.on_heap || memory.name == "host_alloc") &&
         std::ranges::count(memory.transfers, strategy.route.name) > 0;
}

Axes axes(const Settings& settings) {
  return {strategy_axis(is_a_route_of_its_own),
          {"kernel", {{"memory", Bound::kMemory}, {"arithmetic", Bound::kArithmetic}}},
          direction_axis(),
          size_axis(settings.sizes_or({256 * kMiB}))};
}

Family declare() {
  return {.name = "overlap",
          .title = "A kernel beside a transfer",
          .summary =
              "A kernel is timed while an array is transferred on another stream. The kernel is "
              "limited either by memory or by arithmetic.",
          .topic = Topic::kInterference,
          .measures = Measure::kTime,
          .leads = true,
          .axes = axes,
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"direction", "h2d"}, {"size", "256MiB"}},
          .fixture = fixture<Overlap>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
