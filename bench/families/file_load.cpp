// From opening a file until its bytes are in device memory.
#include <fcntl.h>

#include "bench/core/os_memory.h"
#include "bench/core/pattern.h"
#include "bench/core/stopwatch.h"
#include "bench/core/verify.h"
#include "bench/families/families.h"
#include "bench/families/file_loaders.h"
#include "bench/routes/staged.h"
#include "memory/page_cache.h"

namespace cumem {
namespace {

void run_file_load(Trial& trial, Rig& rig, const FileLoader& loader, Cache cache,
                   std::size_t bytes) {
  rig.admit(loader.demand(rig, bytes));
  const Settings& settings = rig.settings();
  const File file = settings.file.empty() ? File::scratch(settings.scratch, bytes, pattern(0))
                                          : File::open(settings.file, O_RDONLY);
  if ((loader.open_flags & O_DIRECT) != 0 && file.lives_in_memory()) {
    throw Unsupported("the file is in memory (tmpfs), so O_DIRECT would read no disk");
  }
  const std::unique_ptr<Buffer> device = memory_named("device").make(rig.spec(bytes));
  device->acquire();
  // A ring serves any number of files, so it is made once and has a counter of its own.
  const Stopwatch setup;
  const std::unique_ptr<StagingRing> ring = loader.make_ring(rig, bytes);
  if (ring) trial.count({{"setup_seconds", setup.seconds()}});
  const LoadTarget target = load_target(rig, device->device(), bytes, ring.get());
  const double ring_bytes = ring ? static_cast<double>(ring->pinned_bytes()) : 0;

  const auto prepare = [&] {
    if (file.size() != bytes) throw std::runtime_error("the file changed size during the run");
    target.stream.fill(target.device, 0xFF, bytes);
    target.stream.synchronize();
    put_in_state(file, cache);
    rig.gpu().empty_l2();
  };
  trial.measure(prepare, [&] {
    std::optional<OsMemory> os;
    if (trial.first_warm_up()) os.emplace();
    auto held = std::make_unique<LoadResources>();
    const double seconds = seconds_of([&] {
      held->file = loader.open(file);
      loader.load(target, *held);
    });
    if (os) {
      trial.count({{"added_ram_bytes", std::max(0.0, own_bytes(os->growth())) + ring_bytes},
                   {"page_cache_bytes", cached_share(file) * static_cast<double>(bytes)}});
    }
    trial.average("release_seconds", seconds_of([&] { held.reset(); }));
    return seconds;
  });

  check_release();
  verify_contents(*device, [&file](Bytes piece, std::size_t offset) { file.read(piece, offset); });
  if (ring) trial.count(ring_counters(*ring));
  trial.set_bytes(bytes);
}

}  // namespace

void add_file_load_cases(Cases& cases, const Settings& settings) {
  const Sizes sizes = settings.file.empty() ? settings.sizes_or({kMiB, 16 * kMiB, 256 * kMiB})
                                            : Sizes{std::filesystem::file_size(settings.file)};
  for (const FileLoader& loader : file_loaders()) {
    for (const Cache cache : {Cache::kWarm, Cache::kCold}) {
      for (const std::size_t bytes : sizes) {
        const char* state = cache == Cache::kWarm ? "cache:warm" : "cache:cold";
        cases.push_back({.name = case_name({"file_load", loader.name, state, size_part(bytes)}),
                         .bytes = bytes,
                         .needs = loader.needs,
                         .run = [&loader, cache, bytes](Trial& trial, Rig& rig) {
                           run_file_load(trial, rig, loader, cache, bytes);
                         }});
      }
    }
  }
}

}  // namespace cumem
