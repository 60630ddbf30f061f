// Cases that misbehave, and some whose times are known.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <latch>
#include <thread>

#include "bench/families/interference/neighbour.h"
#include "bench/harness/call_board.h"
#include "bench/harness/family.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

using Script = std::function<void(Sampler&, Machine&)>;

void report(Sampler& samples, double seconds) {
  for (Sample& sample : samples) sample.set_seconds(seconds);
}

void one_millisecond(Sampler& samples, Machine& /*machine*/) { report(samples, 1e-3); }

void hang(Sampler& /*samples*/, Machine& /*machine*/) {
  while (true) pause();
}

// Neither a call that has ended, nor threads that have, nor a later call is the one to name.
void hang_in_a_call(Sampler& samples, Machine& machine) {
  for (std::size_t i = 0; i < CallBoard::kMostThreads; ++i) {
    std::thread([] { const InCall call("cudaEnded"); }).join();
  }
  std::latch stuck(1);
  const std::jthread pinner([&] {
    const Mapping memory = Mapping::anonymous(64 * kMiB, PageSize::kSmall);
    write_each_page(memory.bytes());
    const InCall call("cudaStuck");
    { const InCall inner("cudaEnded"); }
    stuck.count_down();
    hang(samples, machine);
  });
  stuck.wait();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const InCall call("cudaWaitsBehindIt");
  hang(samples, machine);
}

// Getting ordinary memory is an act that needs no GPU.
void act_once(const Neighbour& neighbour, std::size_t bytes, Act act = Act::kPin) {
  const auto pageable = static_cast<std::size_t>(&memory_named("pageable") - memory_table().data());
  neighbour.prepare({act, pageable, bytes, -1});
  neighbour.start();
  static_cast<void>(neighbour.finish());
  neighbour.check(false);
}

// Its neighbour process acts until something ends it.
void keep_a_neighbour_busy(Sampler& /*samples*/, Machine& machine) {
  const Neighbour neighbour(machine, Neighbour::Place::kProcess);
  while (true) act_once(neighbour, kMiB);
}

// Throws in the middle of that round's samples.
Script fails_in_round(int unlucky) {
  return [unlucky](Sampler& samples, Machine& /*machine*/) {
    for (Sample& sample : samples) {
      if (samples.sampling().round == unlucky && sample.counts()) {
        sample.time([] { throw CudaError("cudaExample", cudaErrorUnknown); });
      }
      sample.set_seconds(1e-3);
    }
  };
}

Axes axes(const Settings& /*settings*/) {
  Axis axis{.name = "fault", .holds_strategies = true};
  const auto add = [&axis](const char* name, const Script& script) {
    axis.values.push_back({name, script});
  };
  add("first", one_millisecond);
  add("hangs", hang);
  add("stuck_in_a_call", hang_in_a_call);
  add("crashes", [](Sampler& /*samples*/, Machine& /*machine*/) { std::abort(); });
  add("exits", [](Sampler& /*samples*/, Machine& /*machine*/) { _exit(0); });
  add("fails_first", fails_in_round(0));
  add("fails_third", fails_in_round(2));
  add("skips",
      [](Sampler& /*samples*/, Machine& /*machine*/) { throw Unsupported("a \"b\",\n\xff c"); });
  add("skips_third", [](Sampler& samples, Machine& machine) {
    if (samples.sampling().round == 2) throw Unsupported("nothing is left");
    one_millisecond(samples, machine);
  });
  add("hangs_second", [](Sampler& samples, Machine& machine) {
    if (samples.sampling().round == 1) hang(samples, machine);
    one_millisecond(samples, machine);
  });
  add("prints", [](Sampler& samples, Machine& machine) {
    std::puts("noise from a library");
    std::fflush(stdout);
    one_millisecond(samples, machine);
  });
  add("slow_to_prepare", [](Sampler& samples, Machine& /*machine*/) {
    for (Sample& sample : samples) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      sample.set_seconds(1e-8);
    }
  });
  add("needs_scratch", [](Sampler& samples, Machine& machine) {
    machine.scratch_file({}, kMiB, pattern(0));
    one_millisecond(samples, machine);
  });
  add("one_slow_round", [](Sampler& samples, Machine& /*machine*/) {
    report(samples, samples.sampling().round == 1 ? 0.5 : 0.03);
  });
  add("tells_its_process", [](Sampler& samples, Machine& /*machine*/) {
    for (Sample& sample : samples) {
      sample.set_seconds(1e-3);
      sample.add("process", getpid());
    }
  });
  add("hangs_last", hang);
  axis.values.back().runs_last = true;
  return {axis};
}

class Fault : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    point().get<Script>("fault")(samples(), machine());
    set_bytes_a_sample(state, 1'000'000);
  }
};

Family declare() {
  return {.name = "fault",
          .title = "Faults",
          .summary = "Cases that misbehave.",
          .topic = Topic::kKernels,
          .measures = Measure::kRate,
          .works_without_gpu = true,
          .axes = axes,
          .fixture = fixture<Fault>()};
}

// Apart from the others, which one test runs all together.
Family declare_neighbours() {
  Family family = declare();
  family.name = "neighbour";
  family.axes = [](const Settings& /*settings*/) -> Axes {
    const auto acts = [](Neighbour::Place place, std::size_t bytes, Act act = Act::kPin) -> Script {
      return [=](Sampler& samples, Machine& machine) {
        act_once(Neighbour(machine, place), bytes, act);
        if (waitpid(-1, nullptr, WNOHANG) >= 0) throw std::runtime_error("a process is left");
        one_millisecond(samples, machine);
      };
    };
    constexpr std::size_t kTooMuch = std::size_t{1} << 62U;
    using enum Neighbour::Place;
    return {{"fault",
             {{"busy", Script(keep_a_neighbour_busy)},
              {"thread", acts(kThread, kMiB)},
              {"process", acts(kProcess, kMiB)},
              {"thread_lacks", acts(kThread, kTooMuch)},
              {"process_lacks", acts(kProcess, kTooMuch)},
              {"thread_fails", acts(kThread, kMiB, Act::kRegister)},
              {"process_fails", acts(kProcess, kMiB, Act::kRegister)}},
             true}};
  };
  return family;
}

const RegisterFamily kRegistered(declare);
const RegisterFamily kRegisteredNeighbours(declare_neighbours);

}  // namespace
}  // namespace cumem
