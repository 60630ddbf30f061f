#include <set>

#include "bench/families/axes.h"
#include "bench/harness/flag_values.h"
#include "bench/platform/text.h"
#include "bench/strategies/kernel_run.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"
#include "bench/strategies/workload/lane.h"

namespace cumem {
namespace {

constexpr FamilyFlag kBatchesFlag{"cumem_job_batches", "LIST",
                                  "the job family's batch counts (default 1,8)", "1,8", "batches:"};
constexpr FamilyFlag kPassesFlag{"cumem_job_passes", "LIST",
                                 "its kernel launches for each batch (default 1,4)", "1,4",
                                 "passes:"};
constexpr FamilyFlag kSourcesFlag{"cumem_job_sources", "LIST",
                                  "where its inputs start: any, pageable, file (default any)",
                                  "any", "source:"};
constexpr const char* kJobAxis = "memory/route/source/output";

// Batches take turns on files 0 and 1 and files 1 and 2, so a batch that loads nothing shows.
constexpr unsigned kFiles = 3;

// One lane, whose set-up and release are timed too.
class Job : public Fixture {
  using Fixture::Fixture;

  [[nodiscard]] std::size_t ring_bytes() const {
    return strategy_.uses_copier() ? machine().ring_shape().bytes() : 0;
  }

  void SetUp(benchmark::State& /*state*/) override {
    machine().admit(strategy_.demand(workload_, bytes_).memory + Demand{.host = ring_bytes()});
    for (unsigned seed = 0; seed < kFiles && strategy_.source == Source::kFile; ++seed) {
      files_.push_back(machine().scratch_file({}, bytes_, pattern(seed)));
      spec_.files.push_back({FileRange{files_.back()->path(), 0, bytes_}});
    }
    if (strategy_.bypasses_cache()) require_direct_access(*files_[0]);
    const auto launch = [this](const Operands& operands, const Stream& on) {
      call_.launch(machine().gpu(), operands, on);
    };
    lane_.emplace(spec_, launch, 0);
  }

  // Warms the files, and cools the pages that the sample will get.
  void reset() {
    for (const auto& file : files_) put_in_state(*file, Cache::kWarm);
    const bool gets_inputs = files_.empty() && !strategy_.adopts();
    cool_pages_for(machine(), strategy_.output_kind(), bytes_,
                   gets_inputs ? call_.kernel.arrays() : 1);
    cool_pages_for_ring(machine(), ring_bytes());
    machine().gpu().empty_l2();
  }

  void take_batch(Sample& sample, unsigned batch) {
    const unsigned seed = files_.empty() ? batch * workload_.inputs : batch % 2;
    const Buffer& output = *lane_->arrays().output;
    std::uint32_t sum = 0;
    sample.time("write_seconds", [&] { lane_->fill(seed); });
    sample.time("gpu_seconds", [this] {
      lane_->enqueue();
      lane_->finish();
      lane_->release();
    });
    sample.time("read_seconds", [&] { sum = checksum(output.host()); });
    if (sample.is_check()) verify_output(call_.kernel, output, bytes_, machine().team(), seed);
    if (checksums_.try_emplace(batch, sum).first->second == sum) return;
    throw WrongResult(fmt::format("the checksum of batch {} differs", batch));
  }

  void BenchmarkCase(benchmark::State& state) override {
    for (Sample& sample : samples()) {
      reset();
      sample.time("acquire_seconds", [this] {
        if (strategy_.uses_copier()) spec_.copier = &copier_.emplace(copier_for(machine()));
        lane_->set_up();
      });
      // One batch warms up as well as many.
      const int batches = sample.counts() || sample.is_check() ? point().get<int>("batches") : 1;
      for (int batch = 0; batch < batches; ++batch) take_batch(sample, batch);
      if (sample.is_first()) set_counters(state, lane_->arrays().prove());
      sample.time("release_seconds", [this] {
        lane_->tear_down();
        copier_.reset();
      });
    }
    check_release();
  }

  const WorkloadStrategy& strategy_ = point().get<WorkloadStrategy>(kJobAxis);
  const std::size_t bytes_ = point().bytes();
  const KernelCall call_{kernel_named("vector_add"), {bytes_}, point().get<int>("passes")};
  const Workload workload_{.in_bytes = bytes_,
                           .out_bytes = bytes_,
                           .source = strategy_.source,
                           .inputs = call_.kernel.inputs,
                           .rewrites_heap = true,
                           .output_on_heap = false};
  std::vector<std::shared_ptr<const File>> files_;
  std::optional<Copier> copier_;
  LaneSpec spec_{machine(), workload_, strategy_};
  std::optional<Lane> lane_;
  std::map<unsigned, std::uint32_t> checksums_;
};

Source source_named(const std::string& name) {
  for (const Source source : kSources) {
    if (name == name_of(source)) return source;
  }
  throw std::invalid_argument(fmt::format("'{}' is not any, pageable or file", printable(name)));
}

Axis job_axis(const std::string& sources) {
  Axis axis{.name = kJobAxis, .holds_strategies = true};
  const std::vector<std::string> listed = split(sources, ',');
  for (const std::string& source : std::set(listed.begin(), listed.end())) {
    for (const WorkloadStrategy& strategy : strategies_for(source_named(source), false)) {
      std::string& text = axis.values.emplace_back(axis_value(strategy)).text;
      if (strategy.source != Source::kAny) text += "/source:" + source;
      if (strategy.loader != nullptr) text += fmt::format("/output:{}", strategy.memory().name);
    }
  }
  return axis;
}

Axes axes(const Settings& settings) {
  return {settings.read(kSourcesFlag, job_axis), size_axis(settings.sizes_or({16 * kMiB})),
          count_axis("batches", settings.read(kBatchesFlag, parse_counts)),
          count_axis("passes", settings.read(kPassesFlag, parse_counts))};
}

Family declare() {
  return {.name = "job",
          .title = "A whole application",
          .summary =
              "An application allocates its arrays, processes some batches and frees the arrays. "
              "In each batch it writes the inputs, runs vector add and reads the output.",
          .topic = Topic::kJobs,
          .measures = Measure::kTime,
          .leads = true,
          .flags = {kBatchesFlag, kPassesFlag, kSourcesFlag},
          .axes = axes,
          .nightly = {{"batches", "1"}, {"passes", "1"}},
          .fixture = fixture<Job>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
