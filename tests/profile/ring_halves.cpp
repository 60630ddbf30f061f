// The inward ring with one of its halves taken away, which shows what each could do alone.
#include "bench/families/sampling.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

struct Halves {
  bool fills;
  bool sends;
  // 0 leaves it to the ring.
  int most_threads = 0;
};

class RingHalves : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    machine().admit({.host = bytes_ + ring_bytes_for(machine(), 1, bytes_), .device = bytes_});
    const auto host = loaded(memory_named("pageable"), spec_for(machine(), bytes_));
    const auto device = memory_named("device").make(spec_for(machine(), bytes_));
    device->acquire();
    poison(*device);

    const Stream& stream = machine().gpu().stream();
    const StagingRing::Stage copy = StagingRing::copy_to(device->device(), stream.get());
    Stopwatch watch;
    double until_first_chunk = 0;
    const auto send = [&](const StagingRing::Slot& slot) {
      if (slot.chunk.offset == 0) until_first_chunk = watch.seconds();
      if (halves_.sends) copy.enqueue(slot);
    };
    StagingRing::Pass pass{
        .bytes = bytes_, .stages = {{stream.get(), send}}, .most_threads = halves_.most_threads};
    if (halves_.fills) pass.inbound = {StagingRing::from_memory(host->host())};

    OwnRing ring(machine(), 1, bytes_);
    const auto run = [&] {
      watch.lap();
      ring.run(pass);
      stream.synchronize();
    };
    run_until_tuned(bytes_, run);
    for (Sample& sample : samples()) {
      machine().gpu().empty_l2();
      sample.time(run);
      sample.add("first_chunk_seconds", until_first_chunk);
    }
    if (halves_.fills && halves_.sends && is_first_round()) verify_contents(*device, pattern(0));
    set_counters(state, ring.counters());
    set_bytes_a_sample(state, bytes_);
  }

  std::size_t bytes_ = point().bytes();
  const Halves& halves_ = point().get<Halves>("halves");
};

Axes axes(const Settings& settings) {
  // The ring's target allows this many busy CPUs.
  constexpr int kNine = 9;
  const Axis halves{"halves",
                    {{"sending", Halves{.fills = false, .sends = true}},
                     {"filling", Halves{.fills = true, .sends = false}},
                     {"filling_by_9", Halves{.fills = true, .sends = false, .most_threads = kNine}},
                     {"both", Halves{.fills = true, .sends = true}},
                     {"both_by_9", Halves{.fills = true, .sends = true, .most_threads = kNine}}}};
  return {halves, size_axis(settings.sizes_or({256 * kMiB}))};
}

const RegisterFamily kRegistered([]() -> Family {
  return {.name = "ring_halves",
          .title = "The ring's two halves",
          .summary = "The ring only fills its slots, only sends them, or does both.",
          .topic = Topic::kTransfers,
          .measures = Measure::kRate,
          .axes = axes,
          .fixture = fixture<RingHalves>()};
});

}  // namespace
}  // namespace cumem
