// One CPU thread reading, writing or copying into each kind of memory that it can see.
#include <cstring>

#include "bench/families/axes.h"
#include "bench/platform/size.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"
#include "memory/managed.h"

namespace cumem {
namespace {

constexpr std::size_t kLongestSlowRead = 16 * kMiB;

std::uint32_t checksum_of_pattern(std::size_t bytes) {
  std::vector<std::byte> block(64 * kKiB);
  std::uint32_t sum = 0;
  for (std::size_t offset = 0; offset < bytes; offset += block.size()) {
    const Bytes piece(block.data(), std::min(block.size(), bytes - offset));
    write_pattern(0, piece, offset);
    sum += checksum(piece);
  }
  return sum;
}

SharedMemory shared_by_memory_and_size(const Point& point) {
  return {"CPU access to " + std::to_string(point.bytes()),
          "CPU access to " + std::string(memory_of(point).name)};
}

// Holds an array of pattern(0).
class CpuAccess : public Fixture {
 public:
  using Fixture::Fixture;

 protected:
  void SetUp(benchmark::State& state) override {
    const MemoryKind& memory = memory_of(point());
    // Only pinning is slow enough to share, and other memory keeps marks of its use.
    if (!memory.pinned) machine().drop_kept();
    const Arrays arrays = shared_arrays(machine(), {.memory = memory,
                                                    .key = shared_by_memory_and_size(point()).key,
                                                    .bytes = point().bytes(),
                                                    .inputs = 1,
                                                    .output_bytes = 0,
                                                    .besides = besides(),
                                                    .stays_cached = true});
    buffer_ = arrays.inputs[0];
    // Whoever had it before, this leaves the same contents, and the same lines in the caches.
    if (memory.pinned && memory.cpu_writable) buffer_->write(pattern(0));
    set_counters(state, buffer_->prove());
  }
  void TearDown(benchmark::State& state) override { set_bytes_a_sample(state, point().bytes()); }

  [[nodiscard]] virtual Demand besides() const { return {}; }
  [[nodiscard]] const Buffer& array() const { return *buffer_; }

 private:
  Buffer* buffer_ = nullptr;
};

class CpuRead : public CpuAccess {
  using CpuAccess::CpuAccess;

  void BenchmarkCase(benchmark::State& /*state*/) override {
    std::uint32_t sum = 0;
    for (Sample& sample : samples()) {
      sample.time([&] { sum = checksum(array().host()); });
    }
    if (is_first_round() && sum != checksum_of_pattern(point().bytes())) {
      throw WrongResult("the checksum differs");
    }
  }
};

class CpuWrite : public CpuAccess {
  using CpuAccess::CpuAccess;

  void BenchmarkCase(benchmark::State& /*state*/) override {
    // As when new inputs overwrite managed arrays that a kernel has used.
    const bool starts_on_device = point().get<bool>("pages");
    for (Sample& sample : samples()) {
      if (starts_on_device) {
        const Gpu& gpu = machine().gpu();
        prefetch(array().host(), gpu.info().ordinal, gpu.stream());
        gpu.stream().synchronize();
      }
      sample.time([&] { write_pattern(1, array().host(), 0); });
    }
    if (is_first_round()) verify_contents(array(), pattern(1));
  }
};

class CpuCopy : public CpuAccess {
  using CpuAccess::CpuAccess;

  [[nodiscard]] Demand besides() const override { return {.host = point().bytes()}; }

  void BenchmarkCase(benchmark::State& /*state*/) override {
    const std::size_t bytes = point().bytes();
    BufferSpec spec = spec_for(machine(), bytes, 1);
    spec.stays_cached = true;
    const auto source = loaded(memory_named("pageable"), spec);
    for (Sample& sample : samples()) {
      sample.time([&] { std::memcpy(array().host().data(), source->host().data(), bytes); });
    }
    if (is_first_round()) verify_contents(array(), pattern(1));
  }
};

Family read_family() {
  return {.name = "cpu_read",
          .title = "One CPU thread reading",
          .summary = "One CPU thread sums an array.",
          .topic = Topic::kAccess,
          .measures = Measure::kRate,
          .leads = true,
          .works_without_gpu = true,
          .axes = [](const Settings& settings) -> Axes {
            return {memory_axis(&MemoryKind::cpu_visible), size_axis(dense_sizes(settings))};
          },
          .leaves_out =
              [](const Point& point) {
                return memory_of(point).slow_cpu_reads && point.bytes() > kLongestSlowRead;
              },
          .why_left_out = "the CPU reads that memory so slowly that its cases stop at " +
                          format_size(kLongestSlowRead),
          .shares = shared_by_memory_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<CpuRead>()};
}

Family write_family() {
  const auto writable = [](const MemoryKind& memory) {
    return memory.cpu_visible() && memory.cpu_writable;
  };
  const Axis pages{"pages",
                   {{"", false}, {"device", true, {Capability::kConcurrentManagedAccess}}}};
  return {.name = "cpu_write",
          .title = "One CPU thread writing",
          .summary =
              "One CPU thread writes an array. With pages:device, it is managed memory whose pages "
              "start on the GPU.",
          .topic = Topic::kAccess,
          .measures = Measure::kRate,
          .leads = true,
          .works_without_gpu = true,
          .axes = [=](const Settings& settings) -> Axes {
            return {memory_axis(writable), pages, size_axis(dense_sizes(settings))};
          },
          .leaves_out =
              [](const Point& point) {
                return point.get<bool>("pages") && memory_of(point).home != Home::kManaged;
              },
          .shares = shared_by_memory_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<CpuWrite>()};
}

Family copy_family() {
  // Data that is already on the heap is not copied there, nor into a file.
  const auto is_target = [](const MemoryKind& memory) {
    return memory.cpu_visible() && !memory.on_heap && !memory.from_file;
  };
  return {.name = "cpu_copy",
          .title = "One CPU thread copying in",
          .summary = "One CPU thread copies pageable memory into an array.",
          .topic = Topic::kAccess,
          .measures = Measure::kRate,
          .axes = [=](const Settings& settings) -> Axes {
            return {memory_axis(is_target), size_axis(dense_sizes(settings))};
          },
          .shares = shared_by_memory_and_size,
          .nightly = {{"size", "16MiB"}},
          .fixture = fixture<CpuCopy>()};
}

std::vector<Family> declare() { return {read_family(), write_family(), copy_family()}; }

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
