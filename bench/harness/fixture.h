#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "bench/harness/axis.h"
#include "bench/harness/sampler.h"
#include "bench/platform/machine.h"

namespace cumem {

// A Google Benchmark fixture that is made for one round of one case. It differs from the library's
// in two ways: it loops over samples() instead of the state, and it throws, Unsupported to skip
// the case and anything else to fail it.
class Fixture : public benchmark::Fixture {
 public:
  struct Input {
    const Point& point;
    Machine& machine;
    Sampler& sampler;
  };

  explicit Fixture(const Input& input) : input_(input) {}

 protected:
  [[nodiscard]] const Point& point() const { return input_.point; }
  [[nodiscard]] Machine& machine() const { return input_.machine; }
  [[nodiscard]] Sampler& samples() const { return input_.sampler; }

  // Work that does not enter the time, such as checking, need not be done in every round.
  [[nodiscard]] int round() const { return samples().sampling().round; }
  [[nodiscard]] bool is_first_round() const { return round() == 0; }

  // Sets a counter to the median of a few samples that do not enter the row's time. Where samples
  // are slow, only the first rounds do.
  void count_apart(benchmark::State& state, const char* counter,
                   const std::function<double()>& sample) const;

 private:
  Input input_;
};

void set_counters(benchmark::State& state, const Counters& counters);

// For a rate: what one sample moves. Call it after the loop.
inline void set_bytes_a_sample(benchmark::State& state, std::size_t bytes) {
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

// What one sample sends between host and device. Such a case is in the closing ranking, and its
// rate is held against PCIe's.
inline void set_payload(benchmark::State& state, std::size_t to_device, std::size_t to_host) {
  state.counters["bytes_to_device"] = static_cast<double>(to_device);
  state.counters["bytes_to_host"] = static_cast<double>(to_host);
}

}  // namespace cumem
