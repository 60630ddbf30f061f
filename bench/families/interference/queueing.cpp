#include "bench/families/interference/one_way.h"
#include "bench/families/interference/overlapped.h"
#include "bench/families/sampling.h"
#include "bench/platform/statistics.h"
#include "bench/platform/text.h"
#include "bench/strategies/kernel_copy.h"

namespace cumem {
namespace {

constexpr std::size_t kSmallBytes = 64 * kKiB;
constexpr std::size_t kChunkBytes = 4 * kMiB;
// They are due at even steps through the second quarter of the large copy; an odd number of them
// meets its chunks at every phase. Each has a part of the small array to itself.
constexpr std::size_t kSmallCopies = 7;
constexpr double kFirstDue = 0.25;
constexpr double kLastDue = 0.5;

enum class Cut { kWhole, kChunks, kPaced };

// A copy that the calling thread keeps going between its other calls.
class LargeCopy {
 public:
  LargeCopy(const OneWay& one_way, Cut cut)
      : one_way_(one_way),
        cut_(cut),
        bytes_(one_way.source().size()),
        chunk_bytes_(cut == Cut::kWhole ? bytes_ : std::min(bytes_, kChunkBytes)) {}

  // Returns when the GPU has come to it.
  void start() {
    chunks_ = 0;
    begun_.record(stream_);
    advance();
    while (!begun_.reached()) advance();
  }

  // Enqueues the next chunk if it may. True once all of it has arrived.
  bool advance() {
    const std::size_t offset = chunks_ * chunk_bytes_;
    if (offset >= bytes_) return stream_.idle();
    // With even two in flight, the engine never runs dry and never turns to another stream.
    if (cut_ == Cut::kPaced && chunks_ > 0 && !stream_.idle()) return false;
    one_way_.enqueue({offset, std::min(chunk_bytes_, bytes_ - offset)}, stream_);
    ++chunks_;
    return false;
  }

  double seconds_alone() {
    return seconds_of([this] {
      for (start(); !advance();) {
      }
    });
  }

  [[nodiscard]] std::size_t chunk_bytes() const { return chunk_bytes_; }

 private:
  const OneWay& one_way_;
  Cut cut_;
  std::size_t bytes_;
  std::size_t chunk_bytes_;
  std::size_t chunks_ = 0;
  Stream stream_;
  Event begun_{cudaEventDisableTiming};
};

class Queueing : public Fixture {
  using Fixture::Fixture;

  void SetUp(benchmark::State& /*state*/) override {
    constexpr std::size_t kBytes = kSmallCopies * kSmallBytes;
    constexpr unsigned kSeed = 2;
    const bool h2d = is_h2d(point());
    Buffer& host = shared_host_array(machine(), point(), {.host = kBytes, .device = kBytes});
    large_way_.emplace(machine(), host, h2d);
    large_.emplace(*large_way_, point().get<Cut>("large"));
    small_host_ = loaded(strategy_of(point()).memory, spec_for(machine(), kBytes, kSeed));
    small_way_.emplace(machine(), *small_host_, h2d, kSeed);
  }

  void BenchmarkCase(benchmark::State& state) override {
    large_idle_seconds_ = std::min(large_->seconds_alone(), large_->seconds_alone());
    idle_seconds_ = std::min(median(small_copies_alone(0)), median(small_copies_alone(0)));
    for (Sample& sample : samples()) {
      if (!sample.counts() && !sample.is_check()) continue;  // The copies above warmed it up.
      until_overlapped([&] { return run_both(sample); });
    }
    large_way_->prove();
    small_way_->prove();
    state.counters["idle_seconds"] = idle_seconds_;
    state.counters["small_bytes"] = kSmallBytes;
    state.counters["chunk_bytes"] = static_cast<double>(large_->chunk_bytes());
  }

  Miss run_both(Sample& sample) {
    if (sample.is_check()) {
      large_way_->prepare_check();
      small_way_->prepare_check();
    }
    Times times;
    sample.time([&] { times = run_both(); });
    if (times.small.empty()) {
      return fmt::format("the large copy takes {}, too little to submit another in its first half",
                         format_seconds(large_idle_seconds_));
    }
    if (sample.is_check()) {
      static_cast<void>(small_copies_alone(times.small.size()));
      large_way_->verify();
      small_way_->verify();
    }
    sample.set_seconds(mean(times.small));
    sample.add("large_seconds", times.large);
    // One that only just wins has waited for all of the large one but its last bytes.
    sample.add("overtook_share", times.first_arrival + idle_seconds_ < times.large ? 1 : 0);
    return {};
  }

  struct Times {
    // Of the small copies that were submitted while the large one was under way.
    std::vector<double> small;
    // These two count from its start.
    double first_arrival = 0;
    double large = 0;
  };

  Times run_both() {
    Times times;
    times.small.reserve(kSmallCopies);
    const Stopwatch clock;
    const auto large_goes_on = [&] {
      if (times.large == 0 && large_->advance()) times.large = clock.seconds();
      return times.large == 0;
    };
    const double step = (kLastDue - kFirstDue) / kSmallCopies;
    for (large_->start(); large_goes_on();) {
      const double now = clock.seconds();
      const std::size_t sent = times.small.size();
      const double progress = now / large_idle_seconds_;
      if (progress < kFirstDue + step * static_cast<double>(sent) || progress >= kLastDue) continue;
      for (submit_small(sent); !stream().idle();) large_goes_on();
      times.small.push_back(clock.seconds() - now);
      if (sent == 0) times.first_arrival = now + times.small.back();
    }
    return times;
  }

  // Those from `first` on, each timed as in a sample.
  [[nodiscard]] std::vector<double> small_copies_alone(std::size_t first) const {
    std::vector<double> seconds;
    for (std::size_t index = first; index < kSmallCopies; ++index) {
      seconds.push_back(seconds_of([&] {
        for (submit_small(index); !stream().idle();) {
        }
      }));
    }
    return seconds;
  }

  void submit_small(std::size_t index) const {
    const std::size_t offset = index * kSmallBytes;
    if (!by_kernel_) return small_way_->enqueue({offset, kSmallBytes}, stream());
    copy_by_kernel(small_way_->target().device() + offset, small_way_->source().device() + offset,
                   kSmallBytes, stream(),
                   machine().gpu().multiprocessors_for(kernels::Reach::kLink));
  }

  [[nodiscard]] const Stream& stream() const { return machine().gpu().stream(); }

  bool by_kernel_ = strategy_of(point()).route.name == "zero_copy";
  std::optional<OneWay> large_way_;
  std::optional<LargeCopy> large_;
  std::unique_ptr<Buffer> small_host_;
  std::optional<OneWay> small_way_;
  double large_idle_seconds_ = 0;
  double idle_seconds_ = 0;
};

Axes axes(const Settings& settings) {
  return {strategy_axis([](const Strategy& strategy) {
            return strategy.name == "host_alloc/copy" || strategy.name == "host_alloc/zero_copy";
          }),
          {"large", {{"whole", Cut::kWhole}, {"chunks", Cut::kChunks}, {"paced", Cut::kPaced}}},
          direction_axis(),
          size_axis(settings.sizes_or({256 * kMiB}))};
}

Family declare() {
  return {.name = "queueing",
          .title = "A small copy behind a large one",
          .summary =
              "A copy of 64 KiB is timed while a large copy runs in the same direction on another "
              "stream.",
          .topic = Topic::kInterference,
          .measures = Measure::kTime,
          .leads = true,
          .axes = axes,
          .shares = arrays_by_strategy_and_size,
          .nightly = {{"direction", "h2d"}, {"size", "256MiB"}},
          .fixture = fixture<Queueing>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
