#include "bench/families/workload/threads.h"

#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "bench/platform/stopwatch.h"
#include "bench/platform/text.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A sleep ends late, so the last of a wait is spent spinning.
constexpr double kSpinSeconds = 300e-6;
constexpr std::chrono::microseconds kTimeToStartAThread{2000};

}  // namespace

// One thread's lanes, on the real clock.
class WorkloadThreads::RealLanes : public ThreadLanes {
 public:
  // With `checking`, which the threads share, outputs are checked.
  RealLanes(const WorkloadThreads& all, std::span<UsedLane> lanes, Clock::time_point origin,
            std::mutex* checking)
      : spec_(all.spec_),
        kernel_(all.kernel_),
        lanes_(lanes),
        origin_(origin),
        checking_(checking) {}

  double now() override { return Seconds(Clock::now() - origin_).count(); }

  void wait_until(double time) override {
    std::this_thread::sleep_for(Seconds(time - kSpinSeconds - now()));
    while (now() < time) std::this_thread::yield();
  }

  void start(std::size_t lane) override {
    write_seconds += lanes_[lane].lane->start(checking_ != nullptr);
    ++lanes_[lane].batches;
  }

  bool is_ready(std::size_t lane) override { return lanes_[lane].lane->idle(); }

  void finish(std::size_t lane) override {
    UsedLane& used = lanes_[lane];
    const ConstBytes output = used.lane->finish();
    std::uint32_t sum = 0;
    read_seconds += seconds_of([&] { sum = checksum(output); });
    if (checking_ != nullptr) {
      const std::lock_guard one_at_a_time(*checking_);
      static_cast<void>(used.lane->arrays().prove());
      kernel_.verify(output, used.lane->input());
    }
    if (std::exchange(used.checksum, sum).value_or(sum) != sum && spec_.workload.tolerance == 0) {
      throw WrongResult(fmt::format("two batches with one input gave different outputs{}",
                                    spec_.workload.has_own_kernel ? "; give a tolerance?" : ""));
    }
  }

  void release(std::size_t lane) override { lanes_[lane].lane->release(); }

  double write_seconds = 0;
  double read_seconds = 0;

 private:
  const LaneSpec& spec_;
  const BatchKernel& kernel_;
  std::span<UsedLane> lanes_;
  Clock::time_point origin_;
  std::mutex* checking_;
};

WorkloadThreads::WorkloadThreads(LaneSpec spec, const BatchKernel& kernel)
    : spec_(std::move(spec)), kernel_(kernel) {
  const Stream& stream = spec_.machine.gpu().stream();
  // Each has its own input, so that data in the wrong lane shows.
  for (int seed = 0; seed < spec_.workload.lanes(); ++seed) {
    UsedLane& used = lanes_.emplace_back();
    used.digest = allocate_device(sizeof(std::uint64_t));
    stream.fill(used.digest.get(), 0, sizeof(std::uint64_t));
    stream.synchronize();
    const auto launch = [&kernel, digest = used.digest.get()](const Operands& operands,
                                                              const Stream& on) {
      kernel.launch(operands, digest, on);
    };
    used.lane = std::make_unique<Lane>(spec_, launch, seed);
    used.lane->set_up();
    used.lane->poison_device_arrays();
  }
}

WorkloadThreads::Timings WorkloadThreads::run(const std::function<Pace(int thread)>& pace,
                                              bool checks) {
  const int threads = spec_.workload.threads;
  const std::size_t in_flight = spec_.workload.in_flight;
  const Clock::time_point origin = Clock::now() + (threads - 1) * kTimeToStartAThread;
  std::mutex checking;
  const auto work = [&](int thread) {
    if (thread > 0) CUMEM_CUDA(cudaSetDevice, spec_.machine.gpu().info().ordinal);
    RealLanes lanes(*this, std::span(lanes_).subspan(thread * in_flight, in_flight), origin,
                    checks ? &checking : nullptr);
    ThreadTimes times = drive(lanes, pace(thread));
    return Timings{{std::move(times)}, lanes.write_seconds, lanes.read_seconds};
  };

  std::vector<std::future<Timings>> others;
  for (int thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, work, thread));
  }
  Timings all = work(0);
  for (std::future<Timings>& other : others) {
    Timings one = other.get();
    all.times.push_back(std::move(one.times[0]));
    all.write_seconds += one.write_seconds;
    all.read_seconds += one.read_seconds;
  }
  return all;
}

void WorkloadThreads::verify_digests() const {
  const Stream& stream = spec_.machine.gpu().stream();
  std::optional<std::uint64_t> of_one_batch;
  for (const UsedLane& used : lanes_) {
    // Lanes that load files have one input, which may be large.
    if (!of_one_batch || spec_.files.empty()) {
      of_one_batch = kernel_.digest_of(used.lane->input());
    }
    std::uint64_t digest = 0;
    stream.copy_to_host(&digest, used.digest.get(), sizeof digest);
    stream.synchronize();
    if (digest != *of_one_batch * used.batches) {
      throw WrongResult("what the kernel read is not the input");
    }
  }
}

}  // namespace cumem
