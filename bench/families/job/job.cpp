#include <algorithm>
#include <set>

#include "bench/families/axes.h"
#include "bench/families/job/application.h"
#include "bench/harness/flag_values.h"
#include "bench/platform/text.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

constexpr FamilyFlag kBatchesFlag{"cumem_job_batches", "LIST",
                                  "batches of the job cases (default 1,8)", "1,8", "batches:"};
constexpr FamilyFlag kPassesFlag{"cumem_job_passes", "LIST",
                                 "passes of the job cases (default 1,4)", "1,4", "passes:"};
constexpr FamilyFlag kSourcesFlag{"cumem_job_sources", "LIST",
                                  "where their inputs start: any, pageable, file (default any)",
                                  "any", "source:"};
constexpr const char* kApplicationAxis = "memory/route/source/output";

using ApplicationFactory = std::function<std::unique_ptr<Application>(Machine&, JobShape)>;

class Job : public Fixture {
  using Fixture::Fixture;

  void SetUp(benchmark::State& /*state*/) override {
    application_ = point().get<ApplicationFactory>(kApplicationAxis)(
        machine(), {point().bytes(), point().get<int>("passes")});
  }

  void BenchmarkCase(benchmark::State& state) override {
    const int batches = point().get<int>("batches");
    const Buffer& output = *application_->arrays().output;
    for (Sample& sample : samples()) {
      application_->reset();
      machine().gpu().empty_l2();
      sample.time("acquire_seconds", [this] { application_->acquire(); });
      // One batch warms up as well as many.
      const int taken = sample.counts() || sample.is_check() ? batches : 1;
      for (int batch = 0; batch < taken; ++batch) {
        unsigned seed = 0;
        std::uint32_t sum = 0;
        sample.time("write_seconds", [&] { seed = application_->supply(batch); });
        sample.time("gpu_seconds", [this] { application_->compute(); });
        sample.time("read_seconds", [&] { sum = checksum(output.host()); });
        if (sample.is_check()) {
          verify_output(kernel_named("vector_add"), output, point().bytes(), machine().team(),
                        seed);
        }
        require_as_before(batch, sum);
      }
      if (sample.is_first()) set_counters(state, application_->arrays().prove());
      sample.time("release_seconds", [this] { application_->release(); });
    }
    check_release();
  }

  void require_as_before(int batch, std::uint32_t checksum) {
    if (checksums_.try_emplace(batch, checksum).first->second == checksum) return;
    throw WrongResult(fmt::format("the checksum of batch {} differs", batch));
  }

  std::unique_ptr<Application> application_;
  std::map<int, std::uint32_t> checksums_;
};

void add_strategies(Axis& axis, std::string_view source, bool from_file, auto make) {
  for (const Strategy& strategy : all_strategies()) {
    if (!strategy.route.crosses_link || strategy.memory.from_file != from_file) continue;
    AxisValue& value = axis.values.emplace_back(axis_value(strategy));
    value.text += source;
    value.value = ApplicationFactory([&strategy, make](Machine& machine, JobShape shape) {
      return make(machine, strategy, shape);
    });
  }
}

void add_loaders(Axis& axis) {
  for (const FileLoader& loader : file_loaders()) {
    for (const MemoryKind& output : memory_table()) {
      if (std::ranges::count(output.transfers, "copy") == 0) continue;
      const ApplicationFactory make = [&loader, &output](Machine& machine, JobShape shape) {
        return loading_files(machine, loader, output, shape);
      };
      axis.values.push_back(
          {.text = fmt::format("file/{}/source:file/output:{}", loader.name, output.name),
           .value = make,
           .needs = loader.needs + output.needs,
           .obeys = ring_flags(loader.uses_ring)});
    }
  }
}

Axis application_axis(const std::string& sources) {
  Axis axis{.name = kApplicationAxis, .holds_strategies = true};
  const std::vector<std::string> listed = split(sources, ',');
  for (const std::string& source : std::set(listed.begin(), listed.end())) {
    if (source == "any") {
      add_strategies(axis, "", false, writing_directly);
    } else if (source == "pageable") {
      add_strategies(axis, "/source:pageable", false, writing_to_heap);
    } else if (source == "file") {
      add_strategies(axis, "/source:file", true, mapping_files);
      add_loaders(axis);
    } else {
      throw std::invalid_argument(
          fmt::format("'{}' is not any, pageable or file", printable(source)));
    }
  }
  return axis;
}

Axes axes(const Settings& settings) {
  return {settings.read(kSourcesFlag, application_axis), size_axis(settings.sizes_or({16 * kMiB})),
          count_axis("batches", settings.read(kBatchesFlag, parse_counts)),
          count_axis("passes", settings.read(kPassesFlag, parse_counts))};
}

Family declare() {
  return {.name = "job",
          .title = "A whole application",
          .summary =
              "An application gets its arrays, then for each batch writes the inputs, runs vector "
              "add and reads the output, and at last releases them.",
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
