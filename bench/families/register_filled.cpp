#include <optional>

#include "bench/families/axes.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"
#include "memory/registration.h"

namespace cumem {
namespace {

class RegisterFilled : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const std::size_t bytes = point().bytes();
    machine().admit(memory_of(point()).demand(bytes));
    const std::unique_ptr<Buffer> buffer = loaded(memory_of(point()), spec_for(machine(), bytes));
    for (Sample& sample : samples()) {
      std::optional<Registration> registration;
      sample.time("pin_seconds", [&] { registration.emplace(buffer->host()); });
      sample.time("unpin_seconds", [&] { registration.reset(); });
      check_release();
    }
    if (is_first_round()) verify_contents(*buffer, pattern(0));
    set_bytes_a_sample(state, bytes);
  }
};

Family declare() {
  return {.name = "register_filled",
          .title = "Pinning memory that holds data",
          .summary = "Heap memory that is already filled is registered and unregistered.",
          .topic = Topic::kCosts,
          .measures = Measure::kTime,
          .needs = {Capability::kHostRegister},
          .axes = [](const Settings& settings) -> Axes {
            return {memory_axis(&MemoryKind::on_heap), size_axis(dense_sizes(settings))};
          },
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<RegisterFilled>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
