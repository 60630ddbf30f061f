#include <array>
#include <cstring>

#include "bench/families/sampling.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/ring.h"
#include "bench/strategies/verify.h"
#include "kernels/probes.h"
#include "memory/chunks.h"

namespace cumem {
namespace {

constexpr std::size_t kTableBytes = 256 * kMiB;
constexpr std::size_t kGatheredBytes = 16 * kMiB;

struct Gather {
  const Buffer& table;
  const Buffer& rows;
  const Buffer& target;
  std::size_t row_bytes;

  void on_cpu(std::byte* dense, Chunk piece) const {
    constexpr std::size_t kRowsAhead = 16;
    const auto numbers = view_as<std::uint32_t>(rows.host())
                             .subspan(piece.offset / row_bytes, piece.bytes / row_bytes);
    const std::byte* first_row = table.host().data();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i + kRowsAhead < numbers.size()) {
        __builtin_prefetch(first_row + numbers[i + kRowsAhead] * row_bytes);
      }
      std::memcpy(dense + i * row_bytes, first_row + numbers[i] * row_bytes, row_bytes);
    }
  }
};

class KernelGather : public Operation {
 public:
  KernelGather(Machine& machine, const Gather& gather) : Operation(machine), gather_(gather) {}

  void run() override {
    CUMEM_CUDA(kernels::gather, gather_.table.device(),
               reinterpret_cast<const std::uint32_t*>(gather_.rows.device()),
               kGatheredBytes / gather_.row_bytes, gather_.row_bytes, gather_.target.device(),
               stream().get());
    stream().synchronize();
  }

 private:
  Gather gather_;
};

// Threads gather into a dense host array, and one copy follows. Staged, that array is pageable: a
// cumem::Block for each row would cost more than copying a short row does.
template <bool kStaged>
class GatherThenCopy : public Operation {
 public:
  GatherThenCopy(Machine& machine, const Gather& gather)
      : Operation(machine),
        gather_(gather),
        team_(machine.ring_shape().threads),
        dense_(loaded(memory_named(kStaged ? "pageable" : "host_alloc"),
                      spec_for(machine, kGatheredBytes))) {
    if (kStaged) copier_.emplace(copier_for(machine));
  }

  void run() override {
    std::byte* dense = dense_->host().data();
    team_.for_each_piece(kGatheredBytes, 256 * kKiB, team_.size(),
                         [&](std::size_t offset, std::size_t bytes) {
                           gather_.on_cpu(dense + offset, {offset, bytes});
                         });
    if (copier_) {
      copier_->to_device(gather_.target.device(), dense, kGatheredBytes, stream().get());
    } else {
      stream().copy_to_device(gather_.target.device(), dense, kGatheredBytes);
    }
    stream().synchronize();
  }
  [[nodiscard]] Counters counters() const override {
    return copier_ ? ring_counters(copier_->state()) : Counters{{"staging_threads", team_.size()}};
  }

 private:
  Gather gather_;
  ThreadTeam team_;
  std::unique_ptr<Buffer> dense_;
  std::optional<Copier> copier_;
};

// Distinct rows, in an order that no prefetcher follows: each step is a bijection modulo 2^k.
Contents scattered_rows(std::size_t row_bytes) {
  return [table_rows = kTableBytes / row_bytes](Bytes piece, std::size_t offset) {
    std::uint64_t index = offset / sizeof(std::uint32_t);
    for (std::uint32_t& row : view_as<std::uint32_t>(piece)) {
      const std::uint64_t spread = index++ * 0x9E3779B1U % table_rows;
      row = (spread ^ (spread >> 7U)) * 0x85EBCA6BU % table_rows;
    }
  };
}

// From the pattern itself, so that it shares no code with any gather.
Contents gathered_rows(const Buffer& rows, std::size_t row_bytes) {
  return [&rows, row_bytes](Bytes piece, std::size_t offset) {
    std::array<std::byte, kPatternBlockBytes> block{};
    for (std::size_t done = 0; done < piece.size(); done += row_bytes) {
      const std::size_t at =
          view_as<std::uint32_t>(rows.host())[(offset + done) / row_bytes] * row_bytes;
      const std::size_t within = at % block.size();
      write_pattern(0, Bytes(block).first(within + row_bytes), at - within);
      std::memcpy(&piece[done], &block.at(within), row_bytes);
    }
  };
}

using GatherFactory = std::unique_ptr<Operation> (*)(Machine&, const Gather&);

template <class Kind>
std::unique_ptr<Operation> make(Machine& machine, const Gather& gather) {
  return std::make_unique<Kind>(machine, gather);
}

const std::map<std::string, GatherFactory>& gathers_by_strategy() {
  static const std::map<std::string, GatherFactory> gathers = {
      {"host_alloc/zero_copy", make<KernelGather>},
      {"host_alloc/copy", make<GatherThenCopy<false>>},
      {"pageable/staged", make<GatherThenCopy<true>>}};
  return gathers;
}

// The row numbers start on the host.
class GatherRows : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& state) override {
    const Strategy& strategy = strategy_of(point());
    const auto row_bytes = point().get<std::size_t>("row");
    const Arrays table = shared_arrays(
        machine(), {.memory = strategy.memory,
                    .key = strategy.arrays_key(),
                    .bytes = kTableBytes,
                    .inputs = 1,
                    .output_bytes = 0,
                    .besides = {.host = 3 * kGatheredBytes, .device = kGatheredBytes}});
    const std::size_t numbers_bytes = kGatheredBytes / row_bytes * sizeof(std::uint32_t);
    const auto rows =
        loaded(strategy.memory, spec_for(machine(), numbers_bytes, scattered_rows(row_bytes)));
    const auto target = memory_named("device").make(spec_for(machine(), kGatheredBytes));
    target->acquire();
    const auto operation = gathers_by_strategy().at(strategy.name)(
        machine(), {*table.inputs[0], *rows, *target, row_bytes});
    sample_operation(state, samples(), machine().gpu(), *operation, {target.get()},
                     [&] { verify_contents(*target, gathered_rows(*rows, row_bytes)); });
    set_counters(state, table.prove());
    set_payload(state, kGatheredBytes, 0);
    set_bytes_a_sample(state, kGatheredBytes);
  }
};

bool can_gather(const Strategy& strategy) { return gathers_by_strategy().contains(strategy.name); }

Axes axes(const Settings& /*settings*/) {
  Axis strategies = strategy_axis(can_gather);
  for (AxisValue& value : strategies.values) {
    // It has no ring, but gathers with as many threads.
    if (value.text == "host_alloc/copy") value.obeys = {"cumem_staging_threads"};
  }
  return {strategies, size_axis({32, 128, 512, 4096}, "row")};
}

Family declare() {
  return {.name = "gather",
          .title = "Gathering scattered rows",
          .summary = "Scattered rows of a host table move into a dense device array.",
          .topic = Topic::kAccess,
          .measures = Measure::kRate,
          .leads = true,
          .all_to_device = true,
          .axes = axes,
          .shares = [](const Point& point) -> SharedMemory {
            return {"gather", strategy_of(point).arrays_key()};
          },
          .nightly = {{"row", "128B"}},
          .fixture = fixture<GatherRows>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
