#include <fcntl.h>

#include <algorithm>

#include "bench/families/axes.h"
#include "bench/families/users_file.h"
#include "bench/families/workload/compiler.h"
#include "bench/families/workload/statement.h"
#include "bench/families/workload/threads.h"
#include "bench/platform/page_cache.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "memory/host_limits.h"

namespace cumem {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultWorkload = "in=8MiB,out=1MiB,kernel=500us,split=yes,batches=8";
constexpr const char* kDefaultForOwnKernel = "in=16MiB,out=16MiB";

Notes notes_on_workload(const std::string& text) {
  Notes notes;
  parse_workload(text, notes);
  return notes;
}

constexpr FamilyFlag kWorkloadFlag{.name = "cumem_workload",
                                   .value = "KEY=VALUE,...",
                                   .help = "measure your own workload on every strategy; see below",
                                   .selects = true,
                                   .notes_on = notes_on_workload};
constexpr FamilyFlag kKernelFlag{.name = "cumem_kernel",
                                 .value = "FILE.cu",
                                 .help = "measure your own kernel in that workload",
                                 .selects = true};

// Larger than most CPUs' caches, and quick to write.
constexpr std::size_t kMostScratchBytes = 512 * kMiB;
// A first batch of this size is no slower than the next, and too expensive to throw away.
constexpr std::size_t kNeedsNoWarmUpBytes = kGiB;

// The value of the strategy axis.
struct Entry {
  const WorkloadStrategy* strategy;
  Workload workload;
  Shards users_shards;
  std::shared_ptr<const CompiledKernel> own_kernel;
};

class WorkloadFixture : public Fixture {
  using Fixture::Fixture;

  [[nodiscard]] std::size_t largest_file_bytes() const {
    const std::size_t bytes = workload_.in_bytes;
    if (workload_.source != Source::kFile) return 0;
    if (const Shards& users = entry_.users_shards; !users.empty()) {
      return *std::ranges::max(users, {}, &FileRange::bytes).bytes;
    }
    // A file that is loaded twice would be cached the second time.
    if (is_cold_ || bytes <= kMostScratchBytes) return bytes;
    return round_up(divide_up(bytes, divide_up(bytes, kMostScratchBytes)), kMiB);
  }

  // The user's files, or one scratch file over and over, cut to the input's size.
  Shards input_shards() {
    if (workload_.source != Source::kFile) return {};
    Shards files = entry_.users_shards;
    if (files.empty()) {
      if (!is_cold_ && workload_.in_bytes > total_host_bytes()) {
        throw Unsupported(
            "the input is larger than the host's RAM, so it is never cached; give cache=cold");
      }
      scratch_ =
          machine().scratch_file(is_cold_ ? "cold" : "warm", largest_file_bytes(), pattern(0));
      files.push_back({scratch_->path(), 0, largest_file_bytes()});
    }
    if (strategy_.bypasses_cache()) require_direct_access(File::open(files[0].file, O_RDONLY));
    if (strategy_.maps_files() && *files[0].bytes < workload_.in_bytes) {
      throw Unsupported("the input is several files, and a kernel reads only one mapping");
    }
    put_in_state(files, is_cold_ ? Cache::kCold : Cache::kWarm);
    Shards shards;
    for (std::size_t left = workload_.in_bytes; left > 0; left -= *shards.back().bytes) {
      FileRange& shard = shards.emplace_back(files[shards.size() % files.size()]);
      shard.bytes = std::min<std::size_t>(*shard.bytes, left);
    }
    return shards;
  }

  void admit(benchmark::State& state) {
    const LaneDemand lane = strategy_.demand(workload_, largest_file_bytes());
    const std::size_t lanes = workload_.lanes();
    Demand demand = lane.memory * lanes;
    pinned_bytes_ = lane.pinned * lanes;
    if (strategy_.uses_copier()) {
      constexpr std::size_t kMostRings = 4;
      demand =
          demand + Demand{.host = machine().ring_shape().bytes()} * std::min(lanes, kMostRings);
    }
    // The demand has room on the GPU for all managed memory, even what is advised to stay away.
    state.counters["device_bytes"] =
        strategy_.is_zero_copy() ? 0 : static_cast<double>(demand.device);
    // The kernel also runs on device memory: the user's beside the lanes, the stand-in before them.
    if (workload_.has_own_kernel) {
      demand = demand + Demand{.host = 2 * workload_.out_bytes, .device = workload_.bytes()};
    }
    demand.device = std::max(demand.device, workload_.bytes());
    machine().admit(demand);
  }

  void SetUp(benchmark::State& state) override {
    if (strategy_.reuses_mappings()) {
      throw Unsupported(
          "the new arrays would be the same pages in every batch, which the GPU keeps mapped");
    }
    admit(state);
    shards_ = input_shards();
    kernel_ = entry_.own_kernel ? own_kernel(machine(), workload_, *entry_.own_kernel)
                                : stand_in_kernel(machine(), workload_);
    if (is_first_round()) {
      state.counters["kernel_seconds"] =
          seconds_on_device(*kernel_, machine(), workload_, entry_.own_kernel ? 3 : 1);
    }
    state.counters["setup_seconds"] = seconds_of([&] {
      if (strategy_.uses_copier()) copier_.emplace(copier_for(machine()));
      LaneSpec lanes{machine(), workload_, strategy_, {}, copier_ ? &*copier_ : nullptr};
      if (!shards_.empty()) lanes.files.push_back(shards_);
      threads_.emplace(lanes, *kernel_);
      if (strategy_.bounces()) state.counters["fill_threads"] = lanes.fill_threads();
    });
  }

  // One batch in each lane, with no schedule.
  void warm_up(bool checks) {
    // An input alone is checked by its digest, in the batches that count.
    const bool must_run = checks && workload_.out_bytes > 0;
    if (workload_.bytes() >= kNeedsNoWarmUpBytes && !must_run) return;
    const std::size_t lanes = workload_.in_flight;
    threads_->run([lanes](int) { return Pace{.in_flight = lanes, .least_batches = lanes}; },
                  checks);
  }

  void take(Sample& sample) {
    WorkloadThreads::Timings timings;
    if (is_cold_) put_in_state(shards_, Cache::kCold);
    sample.time([&] {
      timings = threads_->run(
          [this](int thread) { return is_cold_ ? Pace{} : pace_of(workload_, thread); });
    });
    if (workload_.rate) {  // The CPUs are idle for the time that was left out.
      const double kept_share = measured_period(workload_) * *workload_.rate;
      sample.add("busy_cpus", (kept_share - 1) * sample.parts().at("busy_cpus"));
    }
    const SampleFigures figures = figures_of(timings.times, workload_);
    sample.set_seconds(figures.seconds);
    for (const double latency : figures.latencies) samples().add_latency(latency);
    const auto batches = static_cast<double>(figures.latencies.size());
    sample.add("batches_per_second", figures.batches_per_second);
    if (timings.write_seconds > 0) sample.add("write_seconds", timings.write_seconds / batches);
    if (workload_.out_bytes > 0) sample.add("read_seconds", timings.read_seconds / batches);
    batches_ += batches;
    missed_ += static_cast<double>(figures.missed_deadlines);
  }

  void BenchmarkCase(benchmark::State& state) override {
    for (Sample& sample : samples()) {
      // The lanes are new in every round.
      if (sample.is_first() || !sample.counts()) warm_up(sample.is_check());
      if (sample.counts()) take(sample);
    }
    if (is_first_round()) threads_->verify_digests();
    if (copier_) pinned_bytes_ += copier_->state().pinned_bytes;
    state.counters["pinned_bytes"] = static_cast<double>(pinned_bytes_);
    if (workload_.deadline_seconds) state.counters["missed_deadline_share"] = missed_ / batches_;
    // With a rate the time is a latency, and a user's kernel may read only a part.
    if (!workload_.rate && !workload_.has_own_kernel) set_bytes_a_sample(state, workload_.bytes());
  }

  const Entry& entry_ = point().get<Entry>(kStrategyAxis);
  const WorkloadStrategy& strategy_ = *entry_.strategy;
  const Workload& workload_ = entry_.workload;
  const bool is_cold_ = point().get<Cache>("cache") == Cache::kCold;
  std::shared_ptr<const File> scratch_;
  Shards shards_;
  std::unique_ptr<BatchKernel> kernel_;
  std::optional<Copier> copier_;
  std::optional<WorkloadThreads> threads_;
  std::size_t pinned_bytes_ = 0;
  double batches_ = 0;
  double missed_ = 0;
};

// The axes are asked for many times, and the file is compiled once.
std::shared_ptr<const CompiledKernel> compiled_once(const std::string& file, int device) {
  static std::map<std::string, std::shared_ptr<const CompiledKernel>> compiled;
  auto& kernel = compiled[file];
  if (!kernel) kernel = std::make_shared<CompiledKernel>(compile_kernel(file, device));
  return kernel;
}

// What a name and a filter can hold of it.
std::string code_name(const fs::path& file) {
  std::string name = file.stem();
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

Entry entry_of(const Settings& settings, const std::string& kernel_file) {
  Entry entry{.users_shards = users_shards(settings)};
  entry.workload = settings.read(kWorkloadFlag, [&](const std::string& text) {
    Notes given_already;
    const char* unless_given = kernel_file.empty() ? kDefaultWorkload : kDefaultForOwnKernel;
    return completed(parse_workload(text.empty() ? unless_given : text, given_already),
                     !kernel_file.empty(), bytes_of(entry.users_shards));
  });
  entry.own_kernel = settings.read(kKernelFlag, [&settings](const std::string& file) {
    std::error_code no_such_output;
    for (const fs::path& output : {settings.out, settings.round_log}) {
      if (!fs::equivalent(file, output, no_such_output)) continue;
      throw std::invalid_argument("it is also an output, which would overwrite it");
    }
    return file.empty() ? nullptr : compiled_once(file, settings.device);
  });
  return entry;
}

Axis cache_axis(Caches caches) {
  Axis axis{.name = "cache"};
  if (caches != Caches::kCold) axis.values.push_back({"", Cache::kWarm});
  if (caches != Caches::kWarm) axis.values.push_back({"cold", Cache::kCold});
  return axis;
}

// With cache=both, a strategy may suit only one of the two.
bool does_not_suit(const Point& point) {
  const auto& entry = point.get<Entry>(kStrategyAxis);
  Workload workload = entry.workload;
  workload.caches = point.get<Cache>("cache") == Cache::kCold ? Caches::kCold : Caches::kWarm;
  return !entry.strategy->suits(workload);
}

Axes axes(const Settings& settings) {
  const std::string kernel_file = settings.read(kKernelFlag, [](std::string file) { return file; });
  Entry entry = entry_of(settings, kernel_file);
  Axis strategies{.name = kStrategyAxis, .holds_strategies = true};
  for (const WorkloadStrategy& strategy : workload_strategies()) {
    if (!strategy.suits(entry.workload)) continue;
    entry.strategy = &strategy;
    AxisValue& value = strategies.values.emplace_back(axis_value(strategy));
    value.value = entry;
    if (strategy.source == Source::kFile) value.obeys.push_back(kFileFlag.name);
  }
  Axes all = {strategies};
  for (const auto& [key, text] : name_parts(entry.workload, code_name(kernel_file))) {
    if (key == "cache") {
      all.push_back(cache_axis(entry.workload.caches));
    } else {
      all.push_back({key, {{.text = text}}});
    }
  }
  return all;
}

Family declare() {
  return {.name = "workload",
          .title = "A stated workload",
          .summary =
              "Batches go through the GPU as the workload states. The time is a batch's mean "
              "latency if they arrive at a rate, and else the time from one batch to the next.",
          .topic = Topic::kJobs,
          .measures = Measure::kTime,
          .leads = true,
          .flags = {kWorkloadFlag, kKernelFlag},
          .axes = axes,
          .leaves_out = does_not_suit,
          .fixture = fixture<WorkloadFixture>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
