// Getting and releasing the three arrays of vector_add together. When they are small that is not
// three lifecycles: they share the driver's blocks, and using them pushes its state out of the
// cache.
#include "bench/core/stopwatch.h"
#include "bench/families/families.h"

namespace cumem {
namespace {

void run_working_set(Trial& trial, Rig& rig, const MemoryKind& memory, std::size_t bytes) {
  rig.admit(memory.demand(bytes) * 2 + memory.output_kind().demand(bytes));
  std::vector<std::unique_ptr<Buffer>> buffers;
  for (const MemoryKind* kind : {&memory, &memory, &memory.output_kind()}) {
    buffers.push_back(kind->make(rig.spec(bytes)));
  }
  const Arrays arrays{bytes, {buffers[0].get(), buffers[1].get()}, buffers[2].get()};
  std::vector<double> first_writes;
  const auto sample = [&] {
    Stopwatch phase;
    for (const auto& buffer : buffers) buffer->acquire();
    const double getting = phase.lap();
    arrays.write_inputs();
    first_writes.push_back(phase.lap());
    if (trial.first_warm_up()) {
      for (const auto& buffer : buffers) trial.count(buffer->prove());
    }
    for (const auto& buffer : buffers) buffer->release();
    const double releasing = phase.lap();
    if (rig.has_gpu()) check_release();
    trial.average("release_seconds", releasing);
    return getting + releasing;
  };
  trial.measure([&] { rig.cool_pages_for(memory, bytes, buffers.size()); }, sample);
  trial.count({{"first_write_seconds", quantile(first_writes, 0.5)}});
}

}  // namespace

void add_working_set_cases(Cases& cases, const Settings& settings) {
  // The costs rise in steps up to a few huge pages.
  const Sizes sizes = settings.sizes_or({4 * kKiB, 64 * kKiB, 256 * kKiB, 512 * kKiB, kMiB,
                                         1536 * kKiB, 2 * kMiB, 4 * kMiB, 8 * kMiB, 16 * kMiB});
  for (const MemoryKind& memory : memory_table()) {
    if (!memory.cpu_visible() || memory.from_file) continue;
    for (const std::size_t bytes : sizes) {
      cases.push_back(
          memory_case("working_set", memory, "", bytes, [&memory, bytes](Trial& trial, Rig& rig) {
            run_working_set(trial, rig, memory, bytes);
          }));
    }
  }
}

}  // namespace cumem
