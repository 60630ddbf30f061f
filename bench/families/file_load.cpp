#include <fcntl.h>

#include "bench/families/axes.h"
#include "bench/families/users_file.h"
#include "bench/platform/os_memory.h"
#include "bench/strategies/file_loaders.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

struct CachedShards {
  Cache cache;
  // Empty for a scratch file.
  std::shared_ptr<const Shards> users;
};

class FileLoad : public Fixture {
  using Fixture::Fixture;

  // Warm and cold cases have a file each: one that was evicted and read again is cached in other
  // pieces than one that was just written.
  Shards scratch_shard() {
    scratch_ =
        machine().scratch_file(source_.cache == Cache::kWarm ? "warm" : "cold", bytes_, pattern(0));
    return {{scratch_->path(), 0, bytes_}};
  }

  void SetUp(benchmark::State& state) override {
    machine().admit(loader_.demand(machine(), bytes_));
    shards_ = source_.users->empty() ? scratch_shard() : *source_.users;
    if (loader_.bypasses_cache) require_direct_access(File::open(shards_[0].file, O_RDONLY));
    device_ = memory_named("device").make(spec_for(machine(), bytes_));
    device_->acquire();
    // A ring or a window serves any number of files, so it is made once and has its own counter.
    const double seconds = seconds_of([this] {
      copier_ = loader_.make_copier(machine());
      window_ = loader_.make_window(bytes_);
    });
    if (copier_ || window_) state.counters["setup_seconds"] = seconds;
  }

  void BenchmarkCase(benchmark::State& state) override {
    HeldFiles held;
    const LoadTarget target{
        device_->device(), bytes_,           machine().gpu().stream(),     copier_.get(),
        window_.get(),     machine().team(), machine().populate_threads(), &held};
    for (Sample& sample : samples()) {
      require_same_sizes();
      target.stream.fill(target.device, 0xFF, bytes_);
      target.stream.synchronize();
      put_in_state(shards_, source_.cache);
      machine().gpu().empty_l2();

      const auto os = sample.is_check() ? std::optional(OsMemory()) : std::nullopt;
      sample.time([&] {
        loader_.load(target, shards_);
        target.stream.synchronize();
      });
      if (os) count_memory(state, *os);
      sample.add("release_seconds", seconds_of([&] { held.clear(); }));
    }
    check_release();
    if (is_first_round()) verify_contents(*device_, contents_of(shards_));
    if (copier_) set_counters(state, ring_counters(copier_->state()));
    set_payload(state, bytes_, 0);
    set_bytes_a_sample(state, bytes_);
  }

  void require_same_sizes() const {
    for (const FileRange& shard : shards_) {
      if (std::filesystem::file_size(shard.file) == shard.bytes) continue;
      throw std::runtime_error("the file changed size during the run");
    }
  }

  void count_memory(benchmark::State& state, const OsMemory& os) const {
    const std::size_t made_once =
        copier_ ? copier_->state().pinned_bytes : std::min(bytes_, loader_.window_bytes);
    state.counters["added_ram_bytes"] =
        std::max(0.0, own_bytes(os.growth())) + static_cast<double>(made_once);
    state.counters["page_cache_bytes"] = cached_bytes(shards_);
  }

  const FileLoader& loader_ = *point().get<const FileLoader*>("loader");
  const CachedShards& source_ = point().get<CachedShards>("cache");
  std::size_t bytes_ = point().bytes();
  std::shared_ptr<const File> scratch_;
  Shards shards_;
  std::unique_ptr<Buffer> device_;
  std::unique_ptr<Copier> copier_;
  PinnedMemory window_;
};

Axes axes(const Settings& settings) {
  Axis loaders{.name = "loader", .holds_strategies = true};
  for (const FileLoader& loader : file_loaders()) {
    loaders.values.push_back({.text = std::string(loader.name),
                              .value = &loader,
                              .needs = loader.needs,
                              .obeys = ring_flags(loader.uses_ring)});
  }
  const auto users = std::make_shared<const Shards>(users_shards(settings));
  const Axis cache{
      "cache",
      {{"warm", CachedShards{Cache::kWarm, users}}, {"cold", CachedShards{Cache::kCold, users}}}};
  return {loaders, cache,
          size_axis(users->empty() ? settings.sizes_or({kMiB, 4 * kMiB, 16 * kMiB, 256 * kMiB})
                                   : Sizes{bytes_of(*users)})};
}

Family declare() {
  return {.name = "file_load",
          .title = "Loading a file",
          .summary =
              "A file is timed from open until its bytes are in device memory, from the page cache "
              "or from the disk.",
          .topic = Topic::kFiles,
          .measures = Measure::kRate,
          .leads = true,
          .all_to_device = true,
          .flags = {kFileFlag},
          .axes = axes,
          .nightly = {{"cache", "warm"}, {"size", "16MiB"}},
          .fixture = fixture<FileLoad>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
