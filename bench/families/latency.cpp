#include <algorithm>

#include "bench/families/axes.h"
#include "bench/strategies/verify.h"
#include "kernels/probes.h"

namespace cumem {
namespace {

constexpr std::size_t kChainBytes = 16 * kMiB;

// Links lie `stride` bytes apart and form one scattered cycle.
struct Chain {
  std::size_t stride;

  [[nodiscard]] std::uint32_t links() const { return kChainBytes / stride; }
  // This generator has a full period for any power of two.
  [[nodiscard]] std::uint32_t word_after(std::size_t link) const {
    return (link * 1664525 + 1013904223) % links() * stride / sizeof(std::uint32_t);
  }
  [[nodiscard]] std::uint64_t sum_of_words() const {
    return std::uint64_t{links()} * (links() - 1) / 2 * stride / sizeof(std::uint32_t);
  }
  void operator()(Bytes piece, std::size_t offset) const {
    std::ranges::fill(piece, std::byte{0});
    for (std::size_t at = round_up(offset, stride); at < offset + piece.size(); at += stride) {
      view_as<std::uint32_t>(piece.subspan(at - offset))[0] = word_after(at / stride);
    }
  }
};

// A row's time is one load.
class Latency : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const MemoryKind& memory = strategy_of(point()).memory;
    const bool faults = strategy_of(point()).route.migrates;
    // The driver migrates up to 2 MiB around a fault, so only links that far apart all fault.
    const Chain chain{faults ? 2 * kMiB : 4 * kKiB};
    const Gpu& gpu = machine().gpu();
    machine().admit(memory.demand(kChainBytes));
    const std::unique_ptr<Buffer> buffer = loaded(memory, spec_for(machine(), kChainBytes, chain));
    buffer->keep_on_host();
    const DeviceMemory sum = allocate_device(sizeof(std::uint64_t));
    const auto chase = [&] {
      CUMEM_CUDA(kernels::chase, reinterpret_cast<const std::uint32_t*>(buffer->device()),
                 chain.links(), reinterpret_cast<std::uint64_t*>(sum.get()), gpu.stream().get());
    };

    for (Sample& sample : samples()) {
      gpu.stream().fill(sum.get(), 0xFF, sizeof(std::uint64_t));
      gpu.stream().synchronize();
      if (faults) return_to_host(*buffer, gpu);
      gpu.empty_l2();
      std::uint64_t found = 0;
      sample.time([&] {
        gpu.time_kernel(chase);
        gpu.stream().copy_to_host(&found, sum.get(), sizeof found);
        gpu.stream().synchronize();
      });
      if (found != chain.sum_of_words()) throw WrongResult("the chain was not followed to its end");
      sample.set_seconds(gpu.kernel_seconds() / chain.links());
    }
    set_counters(state, buffer->prove());
    state.counters["loads"] = chain.links();
  }
};

bool loads_in_place(const Strategy& strategy) {
  const std::string_view route = strategy.route.name;
  if (strategy.memory.home != Home::kManaged) return route == "zero_copy" || route == "resident";
  // After a migration at the launch, the loads would find every page on the device.
  return route == "fault" && !strategy.memory.migrates_at_launch;
}

Axes axes(const Settings& /*settings*/) {
  Axis axis = strategy_axis(loads_in_place);
  for (AxisValue& value : axis.values) {
    const Strategy& strategy = *std::any_cast<const Strategy*>(value.value);
    if (!strategy.route.migrates) value.text = strategy.memory.name;
  }
  return {axis};
}

Family declare() {
  return {.name = "latency",
          .title = "One dependent load by a GPU thread",
          .summary =
              "One GPU thread follows a chain of scattered addresses, so each load waits for the "
              "last. With the fault route, each load is the first access to a page.",
          .topic = Topic::kAccess,
          .measures = Measure::kTime,
          .leads = true,
          .axes = axes,
          .fixture = fixture<Latency>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
