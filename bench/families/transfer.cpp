#include <algorithm>

#include "bench/families/sampling.h"
#include "bench/harness/round_plan.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

// Below this, the events that time each direction would be much of what they time.
constexpr std::size_t kLeastBytesToTimeApart = 16 * kMiB;

// How many arrays go in each direction.
struct Direction {
  unsigned h2d;
  unsigned d2h;
};

class TransferOnly : public Fixture {
 public:
  TransferOnly(const Input& input, Direction direction) : Fixture(input), direction_(direction) {}

 private:
  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const std::size_t bytes = point().bytes();
    const MemoryKind& device = memory_named("device");
    const std::size_t legs = direction_.h2d + direction_.d2h;
    const Arrays host = shared_arrays(
        machine(),
        {.memory = strategy.memory,
         .key = strategy.arrays_key(),
         .bytes = bytes,
         .inputs = direction_.h2d,
         .output_bytes = direction_.d2h * bytes,
         .besides = (device.demand(bytes) + strategy.route.ring_demand(machine())) * legs});

    Transfer transfer{.bytes = bytes};
    Arrival h2d;
    Arrival d2h;
    std::vector<Buffer*> targets;
    const std::unique_ptr<Buffer> device_target = device.make(spec_for(machine(), bytes));
    const std::unique_ptr<Buffer> device_source = device.make(spec_for(machine(), bytes, 1));
    if (direction_.h2d != 0) {
      device_target->acquire();
      transfer.h2d = {host.inputs[0], device_target.get(), &h2d};
      targets.push_back(device_target.get());
    }
    if (direction_.d2h != 0) {
      device_source->acquire();
      if (is_first_round()) device_source->load();
      transfer.d2h = {host.output, device_source.get(), &d2h};
      targets.push_back(host.output);
    }

    const std::unique_ptr<Operation> operation = strategy.route.make_transfer(machine(), transfer);
    sample_operation(state, samples(), machine().gpu(), *operation, targets, [&] {
      if (transfer.h2d) verify_contents(*device_target, pattern(0));
      if (transfer.d2h) verify_contents(*host.output, pattern(1));
    });
    if (legs == 2 && bytes >= kLeastBytesToTimeApart && round() < kFewestRounds)
      count_each_direction(state, *operation, h2d, d2h);
    set_counters(state, host.prove());
    set_payload(state, direction_.h2d * bytes, direction_.d2h * bytes);
    set_bytes_a_sample(state, legs * bytes);
  }

  // Their sum hides that one of them starves.
  void count_each_direction(benchmark::State& state, Operation& operation, Arrival& h2d,
                            Arrival& d2h) const {
    const Gpu& gpu = machine().gpu();
    const Event start;
    const auto rate = [&](const Arrival& arrival) {
      return static_cast<double>(point().bytes()) / arrival.event.seconds_since(start);
    };
    h2d.wanted = d2h.wanted = true;
    reset_for_sample(operation, gpu);
    start.record(gpu.stream());
    gpu.stream().synchronize();  // Or another stream's work could end before it.
    operation.run();
    if (!h2d.recorded || !d2h.recorded) return;
    state.counters["to_device_bytes_per_second"] = rate(h2d);
    state.counters["to_host_bytes_per_second"] = rate(d2h);
  }

  Direction direction_;
};

bool can_transfer(const Strategy& strategy) {
  return std::ranges::count(strategy.memory.transfers, strategy.route.name) > 0;
}

// One direction also gets the sizes of frames and batches.
Sizes transfer_sizes(const Settings& settings, Direction direction) {
  if (direction.h2d == direction.d2h) return usual_sizes(settings);
  return settings.sizes_or({4 * kKiB, 64 * kKiB, kMiB, 4 * kMiB, 16 * kMiB, 64 * kMiB, 256 * kMiB});
}

Family transfer_family(const char* name, const char* title, const char* summary,
                       Direction direction) {
  return {.name = name,
          .title = title,
          .summary = summary,
          .topic = Topic::kTransfers,
          .measures = Measure::kRate,
          .leads = direction.d2h == 0,
          .axes = [direction](const Settings& settings) -> Axes {
            return {strategy_axis(can_transfer), size_axis(transfer_sizes(settings, direction))};
          },
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<TransferOnly>(direction)};
}

std::vector<Family> declare() {
  return {
      transfer_family("transfer_h2d", "Host to device (H2D)",
                      "One array moves from host memory to device memory, with nothing computed.",
                      {1, 0}),
      transfer_family("transfer_d2h", "Device to host (D2H)",
                      "One array moves from device memory to host memory, with nothing computed.",
                      {0, 1}),
      transfer_family("transfer_duplex", "H2D and D2H at once",
                      "One array moves to the device while another moves to the host.", {1, 1})};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
