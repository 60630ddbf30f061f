#include <sched.h>

#include "bench/families/axes.h"
#include "bench/families/interference/call_times.h"
#include "bench/families/interference/neighbour.h"
#include "bench/families/interference/overlapped.h"
#include "bench/platform/affinity.h"
#include "bench/platform/text.h"
#include "bench/strategies/verify.h"
#include "kernels/probes.h"

namespace cumem {
namespace {

using Place = Neighbour::Place;

// Large enough that the driver does not serve it from a block that it already holds.
constexpr std::size_t kMallocBytes = 4 * kMiB;
// The driver's lock is not fair: without a pause these calls keep the neighbour out for seconds.
constexpr double kPauseBeforeMallocSeconds = 200e-6;
constexpr std::size_t kIdleCalls = 21;
constexpr double kStallInIdleCalls = 10;
constexpr double kLeastOverlap = 0.5;
// A default size too, but only for what stalls most, since each act takes up to a second.
constexpr std::size_t kDearBytes = kGiB;

struct Call {
  enum class Kind { kLaunch, kMalloc } kind;
  bool at_every_size;
};

class Bystander : public Fixture {
  using Fixture::Fixture;

  void SetUp(benchmark::State& /*state*/) override {
    const std::size_t bytes = point().bytes();
    const Demand demand = memory_of(point()).demand(bytes) + Demand{.device = bytes + kMallocBytes};
    if (!machine().has_room_for(demand)) machine().admit(demand);
    // Starting a process takes longer than most cases do.
    const auto place = point().get<Place>("from");
    auto& kept = machine().kept<std::optional<Neighbour>>(
        place == Place::kThread ? "neighbour thread" : "neighbour process");
    neighbour_ = kept ? &*kept : &kept.emplace(machine(), place);
    launches_seen_ = allocate_device(sizeof(int));
    stream().fill(launches_seen_.get(), 0, sizeof(int));
    stream().synchronize();
  }

  void BenchmarkCase(benchmark::State& state) override {
    const double idle_seconds = time_calls(kIdleCalls).quantile(0.5);
    bool checks = is_first_round();
    for (Sample& sample : samples()) {
      if (!sample.counts()) {
        sample.time([this] { make_call(); });  // A warm-up gains nothing from an act.
        continue;
      }
      until_overlapped([&] { return watch_one_act(sample, idle_seconds); });
      neighbour_->check(std::exchange(checks, false));
    }
    verify_calls();
    state.counters["idle_seconds"] = idle_seconds;
  }

  Miss watch_one_act(Sample& sample, double idle_seconds) {
    const int cpu = sched_getcpu();
    const auto memory = static_cast<std::size_t>(&memory_of(point()) - memory_table().data());
    neighbour_->prepare({point().get<Act>("act"), memory, point().bytes(), cpu});
    CallTimes times;
    double watched_seconds = 0;
    sample.time([&] {
      const OnCpus stays({cpu});
      time_calls(kIdleCalls);  // The thread and the GPU have slept.
      neighbour_->start();
      watched_seconds =
          seconds_of([&] { time_calls(std::numeric_limits<std::size_t>::max(), times); });
    });
    const double act_seconds = neighbour_->finish();
    const double overlap = std::min(act_seconds / watched_seconds, 1.0);
    if (overlap < kLeastOverlap) {
      return fmt::format("the act took {} of the {} that were watched", format_seconds(act_seconds),
                         format_seconds(watched_seconds));
    }
    sample.set_seconds(times.longest());
    sample.add("call_p50_seconds", times.quantile(0.5));
    sample.add("call_p99_seconds", times.quantile(0.99));
    sample.add("calls", static_cast<double>(times.calls()));
    sample.add("stalled_share",
               times.seconds_in_calls_over(kStallInIdleCalls * idle_seconds) / watched_seconds);
    sample.add("act_seconds", act_seconds);
    sample.add("overlap_share", overlap);
    return {};
  }

  // Until an act ends. Whatever could wait for a lock is inside a call's time.
  void time_calls(std::size_t most, CallTimes& times) {
    Stopwatch watch;
    for (bool ended = false; !ended && times.calls() < most; times.add(watch.lap())) {
      if (call_ == Call::Kind::kMalloc) {
        while (watch.seconds() < kPauseBeforeMallocSeconds) {
        }
        watch.lap();
      }
      make_call();
      ended = neighbour_->has_ended();
    }
  }
  CallTimes time_calls(std::size_t most) {
    CallTimes times;
    time_calls(most, times);
    return times;
  }

  void make_call() {
    // The two are timed as one, or a stall would hide in the free every other time.
    if (call_ == Call::Kind::kMalloc) return allocate_device(kMallocBytes).reset();
    CUMEM_CUDA(kernels::increment, reinterpret_cast<int*>(launches_seen_.get()), 1, stream().get());
    stream().synchronize();
    ++launches_;
  }

  void verify_calls() const {
    check_release();
    int seen = 0;
    stream().copy_to_host(&seen, launches_seen_.get(), sizeof seen);
    stream().synchronize();
    if (seen != launches_) throw WrongResult(fmt::format("{} of {} launches ran", seen, launches_));
  }

  [[nodiscard]] const Stream& stream() const { return machine().gpu().stream(); }

  Call::Kind call_ = point().get<Call>("call").kind;
  const Neighbour* neighbour_ = nullptr;
  DeviceMemory launches_seen_;
  int launches_ = 0;
};

bool suits(Act act, const MemoryKind& memory) {
  if (act == Act::kRegister) return memory.on_heap;
  if (act == Act::kCopy) return memory.on_heap || memory.name == "host_alloc";
  return memory.pinned;
}

bool leaves_out(const Point& point) {
  const auto act = point.get<Act>("act");
  const auto call = point.get<Call>("call");
  if (!suits(act, memory_of(point))) return true;
  if (call.at_every_size || point.bytes() < kDearBytes) return false;
  return act != Act::kPin || point.get<Place>("from") != Place::kThread ||
         call.kind != Call::Kind::kLaunch;
}

Axes axes(const Settings& settings) {
  const bool asked = !settings.sizes.empty();
  return {memory_axis([](const MemoryKind& memory) {
            return memory.on_heap || memory.name == "host_alloc" ||
                   memory.name == "register_huge" || memory.name == "register_steps";
          }),
          {"act",
           {{"pin", Act::kPin},
            {"free", Act::kFree},
            {"register", Act::kRegister, {Capability::kHostRegister}},
            {"copy", Act::kCopy}}},
          {"from", {{"thread", Place::kThread}, {"process", Place::kProcess}}},
          {"call",
           {{"launch", Call{Call::Kind::kLaunch, asked}},
            {"malloc", Call{Call::Kind::kMalloc, asked}}}},
          size_axis(settings.sizes_or({256 * kMiB, kDearBytes}))};
}

// Cases share a thread for its array, and a process for its start.
SharedMemory shared_neighbour(const Point& point) {
  const bool by_thread = point.get<Place>("from") == Place::kThread;
  return {fmt::format("bystanders of {}", point.bytes()),
          std::string(by_thread ? memory_of(point).name : "process")};
}

Family declare() {
  return {
      .name = "bystander",
      .title = "A small call beside a busy neighbour",
      .summary =
          "One thread repeats a small launch or cudaMalloc while another thread or process pins, "
          "frees, registers or copies an array. The time is the longest of those small calls.",
      .topic = Topic::kInterference,
      .measures = Measure::kTime,
      .leads = true,
      .axes = axes,
      .leaves_out = leaves_out,
      .shares = shared_neighbour,
      .nightly = {{"from", "thread"}, {"size", "256MiB"}},
      .fixture = fixture<Bystander>()};
}

const RegisterFamily kRegistered(declare);

}  // namespace
}  // namespace cumem
