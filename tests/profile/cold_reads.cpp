// The cold direct_staged load with each of its reads timed, which shows when the disk had no work.
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "bench/families/axes.h"
#include "bench/platform/page_cache.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

// Seconds since the load began.
struct Read {
  double start;
  double end;
  double bytes;
};

struct Trace {
  // Changed only while no thread reads.
  bool is_on = false;
  Stopwatch watch;
  std::mutex mutex;
  std::vector<Read> reads;
};

Trace trace;

// The first four counters add up to the load's time.
void count_reads(Sample& sample, std::vector<Read> reads, std::size_t file_bytes) {
  std::ranges::sort(reads, {}, &Read::start);
  const double first_start = reads.at(0).start;
  double last_end = first_start;
  double gaps = 0;
  double bytes = 0;
  double byte_seconds = 0;
  for (const Read& read : reads) {
    gaps += std::max(0.0, read.start - last_end);
    last_end = std::max(last_end, read.end);
    bytes += read.bytes;
    byte_seconds += read.bytes * (read.end - read.start);
  }
  if (bytes != static_cast<double>(file_bytes)) throw WrongResult("the trace is not of the file");
  const double reading = last_end - first_start - gaps;
  sample.add("before_reads_seconds", first_start);
  sample.add("reading_seconds", reading);
  sample.add("between_reads_seconds", gaps);
  sample.add("after_reads_seconds", sample.seconds() - last_end);
  sample.add("bytes_in_flight", byte_seconds / reading);
  sample.add("reads", static_cast<double>(reads.size()));
}

class ColdReads : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    machine().admit({.host = machine().ring_shape().bytes(), .device = bytes_});
    const std::shared_ptr<const File> file = machine().scratch_file("cold", bytes_, pattern(0));
    const auto device = memory_named("device").make(spec_for(machine(), bytes_));
    device->acquire();
    poison(*device);
    const Stream& stream = machine().gpu().stream();
    Copier copier = copier_for(machine());

    for (Sample& sample : samples()) {
      put_in_state(*file, Cache::kCold);
      trace.reads.clear();
      sample.time([&] {
        trace.watch.lap();
        trace.is_on = true;
        copier.load(device->device(), bytes_, {{file->path()}}, stream.get(), PageCache::kBypass);
        trace.is_on = false;
        stream.synchronize();
      });
      count_reads(sample, trace.reads, bytes_);
    }
    if (is_first_round()) verify_contents(*device, pattern(0));
    set_counters(state, ring_counters(copier.state()));
    set_bytes_a_sample(state, bytes_);
  }

  std::size_t bytes_ = point().bytes();
};

const RegisterFamily kRegistered([]() -> Family {
  return {.name = "cold_reads",
          .title = "The reads of a cold load",
          .summary = "Copier::load reads a cold file past the page cache, and each read is timed.",
          .topic = Topic::kFiles,
          .measures = Measure::kRate,
          .axes = [](const Settings& settings) -> Axes {
            return {size_axis(settings.sizes_or({256 * kMiB}))};
          },
          .fixture = fixture<ColdReads>()};
});

}  // namespace
}  // namespace cumem

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

ssize_t __real_pread(int descriptor, void* target, std::size_t bytes, off_t offset);
ssize_t __wrap_pread(int descriptor, void* target, std::size_t bytes, off_t offset) {
  using cumem::trace;
  if (!trace.is_on) return __real_pread(descriptor, target, bytes, offset);
  const double start = trace.watch.seconds();
  const ssize_t count = __real_pread(descriptor, target, bytes, offset);
  const double end = trace.watch.seconds();
  const std::lock_guard lock(trace.mutex);
  if (count > 0) trace.reads.push_back({start, end, static_cast<double>(count)});
  return count;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
