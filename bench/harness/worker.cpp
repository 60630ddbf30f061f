#include "bench/harness/worker.h"

#include <sched.h>

#include <cmath>
#include <exception>
#include <sstream>

#include "bench/platform/shortage.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::string_view kLoopToWrite =
    "instead of `for (auto _ : state) work();` write "
    "`for (Sample& sample : samples()) sample.time([&] { work(); });`";

// Every flag that matters is spelt out, to override the library's environment variables.
void initialise_library(const Options& options, bool lists) {
  static std::string program = "cumem_bench";  // The library keeps a pointer to it.
  std::vector<std::string> words = {"--benchmark_min_time=",
                                    "--benchmark_min_warmup_time=0",
                                    "--benchmark_out=",
                                    fmt::format("--benchmark_list_tests={}", lists),
                                    "--benchmark_repetitions=1",
                                    "--benchmark_perf_counters=" + options.perf_counters,
                                    fmt::format("--v={}", options.verbosity)};
  std::vector<char*> arguments = {program.data()};
  for (std::string& word : words) arguments.push_back(word.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

// Adds what the library measured to a round.
class RoundReporter : public benchmark::BenchmarkReporter {
 public:
  explicit RoundReporter(Round& round) : round_(round) {}

  bool ReportContext(const BenchmarkReporter::Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    const Run& run = runs.front();
    const auto samples = static_cast<double>(run.iterations);
    round_.cpu_seconds = run.cpu_accumulated_time / samples;
    for (const auto& [name, counter] : run.counters) {
      if (!std::isfinite(counter.value)) continue;
      if (name == "bytes_per_second") {
        round_.bytes = std::round(counter.value * run.real_accumulated_time / samples);
      } else {
        round_.counters[name] = counter.value;
      }
    }
  }

 private:
  Round& round_;
};

}  // namespace

void refuse_plain_benchmarks(const Options& options) {
  initialise_library(options, true);
  std::ostringstream names;
  benchmark::ConsoleReporter reporter;
  reporter.SetOutputStream(&names);
  reporter.SetErrorStream(&names);
  if (benchmark::RunSpecifiedBenchmarks(&reporter, ".") == 0) return;
  throw UsageError(fmt::format(
      R"(BENCHMARK() registered {0}, which this program cannot measure in rounds. Make it a family:
  class Mine : public Fixture {{
    using Fixture::Fixture;
    void BenchmarkCase(benchmark::State& state) override {{
      for (Sample& sample : samples()) sample.time([&] {{ work(); }});
    }}
  }};
  const RegisterFamily kRegistered([]() -> Family {{
    return {{.name = "mine", .topic = Topic::kKernels, .measures = Measure::kTime,
            .axes = [](const Settings&) {{ return Axes(); }}, .fixture = fixture<Mine>()}};
  }});
docs/development.md has more, under "A new family".)",
      in_quotes(split(names.str(), '\n').at(0))));
}

Worker::Worker(const Options& options, const std::string& known_gpu_problem)
    : opened_(open_machine(options.machine, known_gpu_problem)), watch_(gpu()) {
  initialise_library(options, false);
}

const Gpu* Worker::gpu() const {
  return opened_.machine->has_gpu() ? &opened_.machine->gpu() : nullptr;
}

const MachineReport& Worker::report(bool whole) {
  if (whole) add_driver_context(opened_);
  return opened_.report;
}

Round Worker::run_fixture(const Case& one, const Sampling& sampling) {
  Round round;
  std::exception_ptr error;
  const auto run = [&](benchmark::State& state) {
    try {
      Sampler sampler(state, sampling, core_);
      one.family->fixture({one.point, *opened_.machine, sampler})->Run(state);
      if (sampler.taken().seconds.empty()) {
        throw std::logic_error(fmt::format("the case took no sample; {}", kLoopToWrite));
      }
      round = round_of(sampler.taken());
    } catch (...) {
      error = std::current_exception();
      state.SkipWithError("");
    }
  };
  // NOLINTNEXTLINE(readability-redundant-string-cstr,clang-analyzer-*): 1.7.1's, which owns it.
  benchmark::RegisterBenchmark(one.name.c_str(), run)->UseManualTime()->Iterations(1);
  RoundReporter reporter(round);
  benchmark::RunSpecifiedBenchmarks(&reporter, ".");
  benchmark::ClearRegisteredBenchmarks();
  if (error) std::rethrow_exception(error);
  return round;
}

Outcome Worker::measure(const Case& one, const Sampling& sampling) {
  if (one.needs_gpu) {
    if (gpu() == nullptr)
      return {Status::kSkipped, std::string(kNoGpu) + opened_.report.gpu_problem};
    if (const auto lack = gpu()->info().lacks(one.needs)) return {Status::kSkipped, *lack};
  }
  const Stopwatch wall;
  try {
    core_.find_free_core();
    watch_.start();
    Round round = run_fixture(one, sampling);
    round.cpu = sched_getcpu();
    if (!sampling.keeps_memory) opened_.machine->drop_kept();
    // An error that surfaces late must not be blamed on the next case.
    if (gpu() != nullptr) CUMEM_CUDA(cudaDeviceSynchronize);
    watch_.stop(one.runs_last ? nullptr : gpu(), round.conditions);
    round.wall_seconds = wall.seconds();
    return {.round = round};
  } catch (const std::exception& error) {
    const bool recovered = recover_after(one);
    const auto shortage = shortage_behind(error);
    if (recovered && shortage) return {Status::kSkipped, *shortage};
    return {.status = Status::kFailed, .message = error.what(), .poisoned_gpu = !recovered};
  }
}

bool Worker::recover_after(const Case& one) {
  if (gpu() != nullptr && cudaDeviceSynchronize() != cudaSuccess) {
    opened_.report.gpu_problem = "an error in " + one.name + " left this process unable to use it";
    opened_.machine->lose_gpu();
    return false;
  }
  opened_.machine->drop_kept();  // It may be what is wrong.
  if (gpu() != nullptr) cudaGetLastError();
  return true;
}

}  // namespace cumem
