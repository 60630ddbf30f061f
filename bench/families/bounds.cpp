// The hardware alone, doing the least that a route must: what the routes are measured against.
#include <fcntl.h>

#include <atomic>
#include <cstring>

#include "bench/families/sampling.h"
#include "bench/platform/page_cache.h"
#include "bench/strategies/file_loaders.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

class LinkBound : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const std::size_t bytes = point().bytes();
    const Arrays host = arrays_for(machine(), kernel_named("vector_add"), strategy(), bytes);
    const auto on_device = [&](unsigned seed) {
      std::unique_ptr<Buffer> array = memory_named("device").make(spec_for(machine(), bytes, seed));
      array->acquire();
      return array;
    };
    const std::array device = {on_device(0), on_device(1), on_device(2)};
    const Stream& h2d = machine().gpu().stream();
    const Stream d2h;
    for (Sample& sample : samples()) {
      if (sample.is_check()) {
        for (Buffer* target : {device[0].get(), device[1].get(), host.output}) poison(*target);
        device[2]->load();
      }
      machine().gpu().empty_l2();
      sample.time([&] {
        h2d.copy_to_device(device[0]->device(), host.inputs[0]->host().data(), bytes);
        d2h.copy_to_host(host.output->host().data(), device[2]->device(), bytes);
        h2d.copy_to_device(device[1]->device(), host.inputs[1]->host().data(), bytes);
        d2h.synchronize();
        h2d.synchronize();
      });
      if (!sample.is_check()) continue;
      verify_contents(*device[0], pattern(0));
      verify_contents(*device[1], pattern(1));
      verify_contents(*host.output, pattern(2));
    }
    set_payload(state, 2 * bytes, bytes);
    set_bytes_a_sample(state, 3 * bytes);
  }

 public:
  static const Strategy& strategy() { return strategy_named("host_alloc/copy"); }
};

class DiskBound : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    ThreadTeam& team = machine().team();
    machine().admit({.host = 2 * read_bytes_ * team.size()});
    const std::shared_ptr<const File> file = machine().scratch_file("cold", bytes_, pattern(0));
    require_direct_access(*file);
    const File direct = File::open(file->path(), O_RDONLY | O_DIRECT);
    const Mapping landing = Mapping::anonymous(read_bytes_ * team.size(), pages_for_pinning());
    landing.populate(team, team.size());

    for (Sample& sample : samples()) {
      put_in_state(*file, Cache::kCold);
      std::atomic<std::size_t> next{0};
      // Each thread has one place to read into.
      const auto read_on = [&](std::size_t place, std::size_t /*bytes*/) {
        const Bytes target = landing.bytes().subspan(place, read_bytes_);
        for (std::size_t at = 0; (at = next.fetch_add(read_bytes_)) < bytes_;) {
          const std::size_t needed = std::min(read_bytes_, bytes_ - at);
          direct.read(target, at, needed);
          if (sample.is_check()) verify(target.first(needed), at);
        }
      };
      sample.time(
          [&] { team.for_each_piece(landing.bytes().size(), read_bytes_, team.size(), read_on); });
    }
    set_bytes_a_sample(state, bytes_);
  }

  static void verify(ConstBytes found, std::size_t offset) {
    std::vector<std::byte> expected(found.size());
    write_pattern(0, expected, offset);
    if (std::memcmp(found.data(), expected.data(), found.size()) != 0) {
      throw WrongResult("a read gave other bytes than the file has");
    }
  }

  std::size_t bytes_ = point().bytes();
  std::size_t read_bytes_ = point().get<std::size_t>("read");
};

std::vector<Family> declare() {
  return {
      {.name = "link_bound",
       .title = "The copy engines' bound for vector add",
       .summary = "The copy engines move two pinned arrays in and one out, with no kernel.",
       .topic = Topic::kTransfers,
       .measures = Measure::kRate,
       .axes = [](const Settings& settings) -> Axes {
         return {size_axis(settings.sizes_or({256 * kMiB}))};
       },
       .shares = [](const Point& point) -> SharedMemory {
         return {"arrays of " + std::to_string(point.bytes()), LinkBound::strategy().arrays_key()};
       },
       .fixture = fixture<LinkBound>()},
      {.name = "disk_bound",
       .title = "The disk's bound for a cold file",
       .summary = "A thread on each CPU reads a file with O_DIRECT, and keeps nothing.",
       .topic = Topic::kFiles,
       .measures = Measure::kRate,
       .axes = [](const Settings& settings) -> Axes {
         return {size_axis({256 * kKiB, 4 * kMiB}, "read"),
                 size_axis(settings.sizes_or({256 * kMiB}))};
       },
       .nightly = {{"read", "4MiB"}},
       .fixture = fixture<DiskBound>()}};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
