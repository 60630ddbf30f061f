#include "bench/families/sampling.h"
#include "bench/strategies/file_loaders.h"
#include "bench/strategies/file_writers.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

class FileStore : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const std::size_t held = writer_.uses_ring ? machine().ring_shape().bytes() : bytes_;
    machine().admit({.host = held, .device = bytes_});
    std::shared_ptr<const File> file = machine().scratch_file({}, 0, {});
    if (writer_.bypasses_cache) require_direct_access(*file);
    const std::unique_ptr<Buffer> device =
        loaded(memory_named("device"), spec_for(machine(), bytes_));
    const auto operation =
        writer_.make(machine(), {device->device(), bytes_, [&file] { return file->path(); }});

    for (Sample& sample : samples()) {
      // A new file, as ext4 flushes a truncated one when it is closed. The old one goes first, so
      // that freeing its blocks is not timed.
      file.reset();
      file = machine().scratch_file({}, 0, {});
      reset_for_sample(*operation, machine().gpu());
      sample.time("write_seconds", [&] { operation->run(); });
      sample.time("sync_seconds", [&] { file->sync(); });
      if (sample.is_check()) verify(*file, *device);
    }
    set_counters(state, operation->counters());
    set_payload(state, 0, bytes_);
    set_bytes_a_sample(state, bytes_);
  }

  void verify(const File& file, const Buffer& device) const {
    if (file.size() != bytes_) throw WrongResult("the file has another length than the array");
    verify_contents(device, [&](Bytes piece, std::size_t offset) { file.read(piece, offset); });
  }

  const FileWriter& writer_ = *point().get<const FileWriter*>("writer");
  std::size_t bytes_ = point().bytes();
};

Axes axes(const Settings& settings) {
  Axis writers{.name = "writer", .holds_strategies = true};
  for (const FileWriter& writer : file_writers()) {
    writers.values.push_back(
        {.text = std::string(writer.name),
         .value = &writer,
         .needs = writer.uses_ring ? Needs{Capability::kHostRegister} : Needs{},
         .obeys = ring_flags(writer.uses_ring)});
  }
  return {writers, size_axis(settings.sizes_or({16 * kMiB, 128 * kMiB}))};
}

Family declare() {
  return {
      .name = "file_store",
      .title = "Storing to a file",
      .summary = "A device array is written to an empty file, and timed until it is on the disk.",
      .topic = Topic::kFiles,
      .measures = Measure::kRate,
      .axes = axes,
      .nightly = {{"size", "16MiB"}},
      .fixture = fixture<FileStore>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
