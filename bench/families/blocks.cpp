#include <algorithm>
#include <cstring>
#include <random>

#include "bench/families/sampling.h"
#include "bench/harness/flag_values.h"
#include "bench/strategies/block_routes.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

constexpr FamilyFlag kCountsFlag{"cumem_block_counts", "LIST",
                                 "the block counts of blocks_h2d and blocks_d2h", "", "count:"};
constexpr std::size_t kLargestBlockBytes = kMiB;
constexpr std::size_t kMostDefaultBytes = 64 * kMiB;
// A block lies in every second place of the host array, so no two are neighbours.
constexpr std::size_t kPlacesForABlock = 2;

struct Count {
  std::size_t blocks;
  bool is_default;
};

class ManyBlocks : public Fixture {
 public:
  ManyBlocks(const Input& input, bool h2d) : Fixture(input), h2d_(h2d) {}

 private:
  void BenchmarkCase(benchmark::State& state) override {
    const std::size_t bytes = count_ * block_bytes_;
    // One size serves every default case, so that they share it.
    const std::size_t pool_bytes = kPlacesForABlock * std::max(bytes, kMostDefaultBytes);
    const Arrays host = shared_arrays(
        machine(),
        {.memory = memory_named("host_alloc"),
         .key = "blocks",
         .bytes = pool_bytes,
         .inputs = h2d_ ? 1U : 0U,
         .output_bytes = h2d_ ? 0 : pool_bytes,
         .besides = {.host = 2 * kPlacesForABlock * bytes + machine().ring_shape().bytes(),
                     .device = bytes}});
    const Bytes pool = host.all().front()->host().first(kPlacesForABlock * bytes);
    const std::unique_ptr<Buffer> device =
        memory_named("device").make(spec_for(machine(), bytes, 1));
    device->acquire();
    const BlockCopy copy = place_blocks(pool, device->device());
    const std::unique_ptr<BlockOperation> operation = route_.make(machine(), copy);

    for (Sample& sample : samples()) {
      if (sample.is_check()) prepare_check(pool, *device);
      reset_for_sample(*operation, machine().gpu());
      double submit_seconds = 0;
      sample.time([&] {
        submit_seconds = seconds_of([&] { operation->submit(); });
        machine().gpu().stream().synchronize();
      });
      sample.add("submit_seconds", submit_seconds);
      if (sample.is_check()) verify(pool, *device);
    }
    set_counters(state, host.prove());
    set_counters(state, operation->counters());
    set_payload(state, h2d_ ? bytes : 0, h2d_ ? 0 : bytes);
    set_bytes_a_sample(state, bytes);
  }

  BlockCopy place_blocks(Bytes pool, std::byte* device) {
    host_offsets_.resize(count_);
    for (std::size_t i = 0; i < count_; ++i) host_offsets_[i] = i * kPlacesForABlock * block_bytes_;
    if (!route_.needs_even_rows) std::ranges::shuffle(host_offsets_, std::mt19937(count_));
    BlockCopy copy{.h2d = h2d_};
    for (std::size_t i = 0; i < count_; ++i) {
      std::byte* on_host = &pool[host_offsets_[i]];
      std::byte* on_device = device + i * block_bytes_;
      copy.blocks.push_back(h2d_ ? Block{on_device, on_host, block_bytes_}
                                 : Block{on_host, on_device, block_bytes_});
    }
    return copy;
  }

  void prepare_check(Bytes pool, Buffer& device) const {
    if (h2d_) return poison(device);
    device.load();
    std::ranges::fill(pool, kUnwritten);
  }

  // Every block, and for D2H that the places between them were left alone.
  void verify(Bytes pool, const Buffer& device) const {
    std::vector<std::byte> dense(device.size());
    std::vector<std::byte> scattered(pool.size(), kUnwritten);
    if (h2d_) {
      write_pattern(0, scattered, 0);
      for (std::size_t i = 0; i < count_; ++i) {
        std::memcpy(&dense[i * block_bytes_], &scattered[host_offsets_[i]], block_bytes_);
      }
      return verify_contents(device, [&](Bytes piece, std::size_t offset) {
        std::memcpy(piece.data(), &dense[offset], piece.size());
      });
    }
    write_pattern(1, dense, 0);
    for (std::size_t i = 0; i < count_; ++i) {
      std::memcpy(&scattered[host_offsets_[i]], &dense[i * block_bytes_], block_bytes_);
    }
    if (std::memcmp(pool.data(), scattered.data(), pool.size()) != 0) {
      throw WrongResult("the host's blocks, or the places between them, are not as expected");
    }
  }

  static constexpr std::byte kUnwritten{0xFF};

  bool h2d_;
  const BlockRoute& route_ = *point().get<const BlockRoute*>(kStrategyAxis);
  std::size_t block_bytes_ = point().get<std::size_t>("block");
  std::size_t count_ = point().get<Count>("count").blocks;
  std::vector<std::size_t> host_offsets_;
};

Axis block_count_axis(const std::string& given) {
  Axis axis{"count"};
  for (const int count : parse_counts(given.empty() ? "16,256,2048,4096" : given)) {
    axis.values.push_back(
        {std::to_string(count), Count{static_cast<std::size_t>(count), given.empty()}});
  }
  return axis;
}

Axes axes(const Settings& settings) {
  Axis routes{.name = kStrategyAxis, .holds_strategies = true};
  for (const BlockRoute& route : block_routes()) {
    routes.values.push_back({.text = "host_alloc/" + std::string(route.name),
                             .value = &route,
                             .needs = {Capability::kMapHostMemory, Capability::kHostRegister},
                             .obeys = ring_flags(route.uses_ring)});
  }
  return {routes, size_axis(settings.sizes_or({kKiB, 8 * kKiB, 32 * kKiB, 256 * kKiB}), "block"),
          settings.read(kCountsFlag, block_count_axis)};
}

bool is_too_large(const Point& point) {
  const std::size_t block = point.get<std::size_t>("block");
  const auto& count = point.get<Count>("count");
  return block > kLargestBlockBytes ||
         (count.is_default && block * count.blocks > kMostDefaultBytes);
}

Family blocks_family(const char* name, const char* title, const char* summary, bool h2d) {
  return {
      .name = name,
      .title = title,
      .summary = summary,
      .topic = Topic::kBlocks,
      .measures = Measure::kRate,
      .leads = h2d,
      .all_to_device = h2d,
      .flags = {kCountsFlag},
      .axes = axes,
      .leaves_out = is_too_large,
      .why_left_out = "its blocks are 1MiB at most, and its default counts stop at 64MiB in all",
      .shares = [](const Point& /*any*/) -> SharedMemory {
        return {"blocks", "host_alloc"};
      },
      .nightly = {{"block", "8KiB"}, {"count", "2048"}},
      .fixture = fixture<ManyBlocks>(h2d)};
}

std::vector<Family> declare() {
  return {
      blocks_family("blocks_h2d", "Many small blocks to the device",
                    "Scattered blocks of pinned memory move into a dense device array.", true),
      blocks_family("blocks_d2h", "Many small blocks to the host",
                    "A dense device array moves into scattered blocks of pinned memory.", false)};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
