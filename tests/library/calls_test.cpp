// cumem::memory through its public calls. Plain cudaMemcpy is the reference for every byte.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <random>

#include "bench/platform/cpu_clock.h"
#include "bench/platform/stopwatch.h"
#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "memory/chunks.h"
#include "memory/host_limits.h"
#include "tests/gpu/gpu_test.h"
#include "tests/library/guarded_bytes.h"

namespace cumem {
namespace {

enum class Call { kOrdinary, kPinnedBuffer, kOrdinaryBlocks, kPinnedBlocks, kFile, kDirectFile };

// One call of the library in each direction, with host data that starts `offset` into its place.
class RoundTrip {
 public:
  RoundTrip(Call call, Copier& copier, std::size_t bytes, std::size_t offset)
      : call_(call), copier_(copier), bytes_(bytes), offset_(offset) {
    if (call == Call::kPinnedBuffer || call == Call::kPinnedBlocks) {
      pinned_.emplace(host_bytes(), PinnedOptions{.step_bytes = 16 * kMiB});
    }
    if (call == Call::kFile || call == Call::kDirectFile) file_ = File::scratch("/var/tmp", 0, {});
  }

  void put_on_host(ConstBytes data) const {
    std::ranges::fill(host(), kGuard);
    std::memcpy(&host()[offset_], data.data(), data.size());
    if (file_) file_->write(host(), 0);
  }

  void wipe_host() const {
    std::ranges::fill(host(), kGuard);
    if (!file_) return;
    // A hole is as far from the data as guards are, and costs the disk nothing.
    check_os(ftruncate(file_->descriptor(), 0) == 0, "ftruncate");
    file_->write(host().first(offset_), 0);
    file_->write(host().last(kGuardBytes), offset_ + bytes_);
  }

  [[nodiscard]] bool host_has(ConstBytes data) const {
    if (file_) file_->read(host(), 0);
    return holds(host(), offset_, data) && (!file_ || file_->size() == host_bytes());
  }

  // Whether a source is free, and a target complete, when the call returns.
  [[nodiscard]] bool is_done_on_return() const { return !pinned_; }

  void to_device(std::byte* device, cudaStream_t stream) const {
    if (call_ == Call::kOrdinary)
      return copier_.to_device(device, &host()[offset_], bytes_, stream);
    if (call_ == Call::kPinnedBuffer) return pinned_->to_device(device, offset_, bytes_, stream);
    if (!file_) return copier_.to_device(blocks(device, &host()[offset_]), host_kind(), stream);
    std::vector<FileRange> ranges;
    for (const Chunk part : parts(bytes_ / 100 + 1)) {
      ranges.push_back({file_->path(), offset_ + part.offset, part.bytes});
    }
    std::vector<DeviceRange> targets;
    for (const Chunk part : parts(bytes_ / 30 + 1))
      targets.push_back({device + part.offset, part.bytes});
    EXPECT_EQ(copier_.load(targets, ranges, stream, cache()), bytes_);
  }

  void to_host(const std::byte* device, cudaStream_t stream) const {
    if (call_ == Call::kOrdinary) return copier_.to_host(&host()[offset_], device, bytes_, stream);
    if (call_ == Call::kPinnedBuffer) return pinned_->to_host(offset_, device, bytes_, stream);
    if (!file_) return copier_.to_host(blocks(&host()[offset_], device), host_kind(), stream);
    copier_.store(file_->path(), offset_, device, bytes_, stream, cache());
  }

 private:
  [[nodiscard]] std::size_t host_bytes() const { return offset_ + bytes_ + kGuardBytes; }
  [[nodiscard]] Bytes host() const {
    return {pinned_ ? pinned_->data() : ordinary_.data(), host_bytes()};
  }
  [[nodiscard]] HostMemory host_kind() const {
    return pinned_ ? HostMemory::kPinned : HostMemory::kOrdinary;
  }
  [[nodiscard]] PageCache cache() const {
    return call_ == Call::kFile ? PageCache::kUse : PageCache::kBypass;
  }

  // Of any length, none included, about twice as many as `longest` would give.
  [[nodiscard]] std::vector<Chunk> parts(std::size_t longest) const {
    std::mt19937_64 random(bytes_);
    std::vector<Chunk> all;
    for (std::size_t at = 0; at < bytes_; at = all.back().end()) {
      all.push_back({at, std::min(bytes_ - at, random() % (longest + 1))});
    }
    return all;
  }

  [[nodiscard]] std::vector<Block> blocks(std::byte* target, const std::byte* source) const {
    std::vector<Block> all;
    for (const Chunk part : parts(bytes_ / 3000 + 40)) {
      all.push_back({target + part.offset, source + part.offset, part.bytes});
    }
    std::ranges::shuffle(all, std::mt19937(1));
    return all;
  }

  Call call_;
  Copier& copier_;
  std::size_t bytes_;
  std::size_t offset_;
  HostBytes ordinary_{host_bytes()};
  std::optional<PinnedBuffer> pinned_;
  std::optional<File> file_;
};

struct Trial {
  std::size_t bytes;
  std::size_t host_offset = 0;
  std::size_t device_offset = 0;
  // A kernel of so long runs on the stream before each call, and before what that call depends on.
  double behind_seconds = 0;
};

void expect_round_trip(Call call, Copier& copier, const Trial& trial) {
  SCOPED_TRACE(testing::Message() << trial.bytes << " bytes at " << trial.host_offset);
  const Stream stream;
  const HostBytes data = random_bytes(trial.bytes, trial.bytes + trial.host_offset);
  const RoundTrip trip(call, copier, trial.bytes, trial.host_offset);
  const DeviceBytes first(trial.bytes, trial.device_offset, stream);
  const DeviceBytes second(trial.bytes, trial.device_offset, stream);

  trip.put_on_host(data.bytes());
  keep_busy(stream, trial.behind_seconds);
  stream.fill(first.data(), 0, trial.bytes);  // A copy that ran ahead would be wiped out.
  trip.to_device(first.data(), stream.get());
  if (!trip.is_done_on_return()) stream.synchronize();
  trip.wipe_host();
  EXPECT_TRUE(first.has(data.bytes()));

  keep_busy(stream, trial.behind_seconds);
  CUMEM_CUDA(cudaMemcpyAsync, second.data(), first.data(), trial.bytes, cudaMemcpyDefault,
             stream.get());
  trip.to_host(second.data(), stream.get());
  if (!trip.is_done_on_return()) stream.synchronize();
  EXPECT_TRUE(trip.host_has(data.bytes()));
}

class EachCall : public GpuTest, public testing::WithParamInterface<Call> {};

INSTANTIATE_TEST_SUITE_P(Library, EachCall,
                         testing::Values(Call::kOrdinary, Call::kPinnedBuffer,
                                         Call::kOrdinaryBlocks, Call::kPinnedBlocks, Call::kFile,
                                         Call::kDirectFile));

TEST_P(EachCall, MovesAwkwardSizesAtAwkwardOffsets) {
  Copier copier;
  for (const std::size_t bytes :
       {0UL, 1UL, 15UL, 4097UL, 256 * kKiB + 1, 5 * kMiB + 13, 41 * kMiB + 7}) {
    expect_round_trip(GetParam(), copier, {bytes});
    expect_round_trip(GetParam(), copier, {bytes, 4093, 6});
  }
}

TEST_P(EachCall, WorksWithAnyBudget) {
  for (const CopierOptions options : {CopierOptions{1, 20 * kKiB}, {2, kMiB + 5}, {5, 7 * kMiB}}) {
    Copier copier(options);
    expect_round_trip(GetParam(), copier, {3 * kMiB + 5, 4, 16});
  }
}

TEST_P(EachCall, KeepsItsPlaceBehindALongKernel) {
  Copier copier;
  for (const std::size_t bytes : {1000UL, 45 * kMiB + 3}) {
    expect_round_trip(GetParam(), copier, {bytes, 1, 2, 0.1});
  }
}

TEST_P(EachCall, ServesFourThreadsAndMoreAtOnce) {
  Copier copier;
  std::vector<std::future<void>> threads;
  for (std::size_t thread = 0; thread < 6; ++thread) {
    threads.push_back(std::async(std::launch::async, [&copier, thread, call = GetParam()] {
      for (const std::size_t bytes : {70'001UL, 34 * kMiB, 9UL}) {
        expect_round_trip(call, copier, {bytes + thread, thread, 3 * thread, 0.002});
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_P(EachCall, MovesMoreThan4GiB) {
  constexpr std::size_t kBytes = 4 * kGiB + 3 * kMiB + 5;
  if (available_host_bytes() < 6 * kBytes || free_device_bytes() < 4 * kBytes) {
    GTEST_SKIP() << "it needs 25 GiB of host memory and 17 GiB on the device";
  }
  Copier copier;
  expect_round_trip(GetParam(), copier, {kBytes, 4096, 16});
}

using Library = GpuTest;

TEST_F(Library, ACallBehindOneStreamsKernelHoldsUpNoOtherStream) {
  Copier copier;
  const Stream busy;
  const Stream free;
  const HostBytes data = random_bytes(64 * kMiB, 1);
  const DeviceBytes small(kMiB, 0, busy);
  const DeviceBytes large(data.bytes().size(), 0, free);
  keep_busy(busy, 1.5);
  copier.to_device(small.data(), data.data(), kMiB, busy.get());
  copier.to_device(large.data(), data.data(), data.bytes().size(), free.get());
  free.synchronize();
  EXPECT_FALSE(busy.idle());
  EXPECT_TRUE(large.has(data.bytes()));
  EXPECT_TRUE(small.has(data.bytes().first(kMiB)));
}

TEST_F(Library, AFifthStreamBehindALongKernelTakesNoRingFromTheOthers) {
  Copier copier;
  const std::array<Stream, 4> streams;
  const Stream fifth;
  const HostBytes data = random_bytes(64 * kMiB, 1);
  const ConstBytes part = data.bytes().first(300 * kKiB);
  const DeviceBytes small(part.size(), 0, fifth);
  const DeviceBytes fifths(part.size(), 0, fifth);
  const DeviceBytes large(data.bytes().size(), 0, fifth);
  fifth.synchronize();
  for (const Stream& stream : streams) {
    keep_busy(stream, 0.3);
    copier.to_device(small.data(), part.data(), part.size(), stream.get());
  }
  keep_busy(fifth, 1.5);
  copier.to_device(fifths.data(), part.data(), part.size(), fifth.get());
  for (const Stream& stream : streams) {
    copier.to_device(large.data(), data.data(), data.bytes().size(), stream.get());
    stream.synchronize();
  }
  EXPECT_FALSE(fifth.idle());
  EXPECT_TRUE(large.has(data.bytes()));
  EXPECT_TRUE(fifths.has(part));
}

TEST_F(Library, ItHoldsNoCpuWhileItWaitsOrIsIdle) {
  Copier copier;
  const Stream stream;
  const HostBytes data = random_bytes(64 * kMiB, 1);
  const DeviceBytes device(data.bytes().size(), 0, stream);
  keep_busy(stream, 1);
  const CpuClock cpu;
  const double seconds = seconds_of([&] {
    copier.to_device(device.data(), data.data(), data.bytes().size(), stream.get());
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  });
  // One spinning thread would use twice as much.
  EXPECT_LT(cpu.seconds_in(seconds), 0.5);
}

TEST_F(Library, BadInputIsATypedErrorAndLeavesTheCopierUsable) {
  Copier copier;
  const Stream stream;
  const HostBytes data = random_bytes(40 * kMiB, 1);
  const std::size_t bytes = data.bytes().size();
  const DeviceBytes device(bytes, 0, stream);
  const File file = File::scratch("/var/tmp", 1000, pattern(0));
  const auto load = [&](std::size_t capacity, const FileRange& range) {
    return copier.load(device.data(), capacity, {range}, stream.get());
  };
  EXPECT_THROW(load(bytes, {file.path(), 1, 1000}), ShortFile);
  EXPECT_THROW(load(bytes, {"/no/such/file"}), std::filesystem::filesystem_error);
  EXPECT_THROW(load(999, {file.path()}), std::invalid_argument);
  // It says that it has a page, and gives a line.
  EXPECT_THROW(load(bytes, {"/sys/devices/system/cpu/online"}), ShortFile);
  EXPECT_THROW(copier.store("/dev/full", 0, device.data(), bytes, stream.get()),
               std::filesystem::filesystem_error);
  EXPECT_THROW(copier.to_device(nullptr, data.data(), 1, stream.get()), std::invalid_argument);
  EXPECT_THROW(
      copier.to_device({{device.data(), data.data(), 8}}, HostMemory::kPinned, stream.get()),
      std::invalid_argument);
  EXPECT_THROW(PinnedBuffer(100).to_device(device.data(), 50, 51, stream.get()),
               std::invalid_argument);
  EXPECT_THROW(PinnedBuffer(std::size_t{1} << 50U), std::system_error);

  CUMEM_CUDA(cudaStreamBeginCapture, stream.get(), cudaStreamCaptureModeRelaxed);
  EXPECT_THROW(load(bytes, {file.path()}), std::invalid_argument);
  cudaGraph_t graph = nullptr;
  CUMEM_CUDA(cudaStreamEndCapture, stream.get(), &graph);
  CUMEM_CUDA(cudaGraphDestroy, graph);

  copier.to_device(device.data(), data.data(), bytes, stream.get());
  EXPECT_TRUE(device.has(data.bytes()));
}

TEST_F(Library, ALoadFillsItsTargetsInTheirOrderAndNoFurtherThanItsRanges) {
  const Stream stream;
  const HostBytes data = random_bytes(3 * kMiB, 1);
  const File file = File::scratch("/var/tmp", 0, {});
  file.write(data.bytes(), 0);
  constexpr std::size_t kHeader = 4104;
  const ConstBytes first = data.bytes().subspan(kHeader, kMiB + 3);
  const ConstBytes second = data.bytes().subspan(kHeader + first.size());
  Copier copier;
  for (const PageCache cache : {PageCache::kUse, PageCache::kBypass}) {
    const DeviceBytes late(second.size(), 1, stream);
    const DeviceBytes early(first.size(), 0, stream);
    copier.load({{early.data(), first.size()}, {nullptr, 0}, {late.data(), second.size() + 9}},
                {{file.path(), kHeader}}, stream.get(), cache);
    EXPECT_TRUE(early.has(first));
    EXPECT_TRUE(late.has(second));
  }
}

TEST_F(Library, TheDefaultStreamsServeAndAMovedCopierMayEndWithWorkInFlight) {
  const Stream checking;
  const HostBytes data = random_bytes(kMiB, 1);
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread}) {
    const DeviceBytes device(data.bytes().size(), 0, checking);
    checking.synchronize();
    Copier first;
    CUMEM_CUDA(kernels::spin, 0.05, nullptr, stream);
    Copier(std::move(first)).to_device(device.data(), data.data(), data.bytes().size(), stream);
    CUMEM_CUDA(cudaStreamSynchronize, stream);
    EXPECT_TRUE(device.has(data.bytes()));
  }
}

TEST_F(Library, ACallDoesNotBreakAnotherThreadsCapture) {
  Copier copier;
  const Stream captured;
  const Stream stream;
  const HostBytes data = random_bytes(40 * kMiB, 1);
  const DeviceBytes device(data.bytes().size(), 0, stream);
  CUMEM_CUDA(cudaStreamBeginCapture, captured.get(), cudaStreamCaptureModeGlobal);
  const auto copy = [&] {
    copier.to_device(device.data(), data.data(), data.bytes().size(), stream.get());
    const PinnedBuffer made_and_destroyed(kMiB);
  };
  EXPECT_NO_THROW(std::async(std::launch::async, copy).get());
  cudaGraph_t graph = nullptr;
  CUMEM_CUDA(cudaStreamEndCapture, captured.get(), &graph);
  CUMEM_CUDA(cudaGraphDestroy, graph);
  EXPECT_TRUE(device.has(data.bytes()));
}

TEST_F(Library, ADefaultPinnedBufferServesPlainCopies) {
  const Stream stream;
  const PinnedBuffer pinned(40 * kMiB);
  const DeviceBytes device(pinned.size(), 0, stream);
  stream.copy_to_device(device.data(), pinned.data(), pinned.size());
  EXPECT_TRUE(device.has(std::vector<std::byte>(pinned.size())));
}

}  // namespace
}  // namespace cumem
