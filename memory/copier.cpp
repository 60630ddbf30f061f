#include "cumem/copier.h"

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <list>
#include <mutex>

#include "memory/backoff.h"
#include "memory/beside_captures.h"
#include "memory/copier_lane.h"
#include "memory/file_ranges.h"
#include "memory/host_limits.h"

namespace cumem {
namespace {

constexpr std::size_t kMostLanes = 4;
constexpr int kMostCpus = 1024;
constexpr std::size_t kLargestRing = 8 * kGiB;

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(std::string("cumem::Copier: ") + complaint);
}

RingShape shape_for(const CopierOptions& options) {
  require(options.cpus >= 0 && options.cpus <= kMostCpus, "cpus must be from 0 to 1024");
  require(options.ring_bytes <= kLargestRing, "ring_bytes must be 8 GiB or less");
  // Reading them takes longer than making a small ring.
  const bool derives = options.cpus == 0 || options.ring_bytes == 0;
  RingShape shape = RingShape::for_machine(derives ? usable_cpus() : 1,
                                           derives ? last_level_cache_bytes() : 0, 1);
  if (options.cpus != 0) shape.threads = options.cpus;
  if (options.ring_bytes != 0) {
    const std::size_t blocks = options.ring_bytes / shape.slots / kDiskBlockBytes;
    require(blocks > 0, "ring_bytes must be 20 KiB or more");
    shape.chunk_bytes = blocks * kDiskBlockBytes;
  }
  return shape;
}

int current_device() {
  int device = 0;
  CUMEM_CUDA(cudaGetDevice, &device);
  return device;
}

// A new thread starts on device 0, whichever the Copier's is.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_(device) {
    if (before_ != device_) CUMEM_CUDA(cudaSetDevice, device_);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (before_ != device_) cudaSetDevice(before_);
  }

 private:
  int device_;
  int before_ = current_device();
};

// Every thread has the same handle for its own default stream.
using StreamKey = std::pair<cudaStream_t, std::thread::id>;

StreamKey key_of(cudaStream_t stream) {
  return {stream, stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id()};
}

// A graph would replay the copies of slots that hold other data by then.
void refuse_capture(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  CUMEM_CUDA(cudaStreamIsCapturing, stream, &status);
  require(status == cudaStreamCaptureStatusNone, "the stream is being captured");
}

void require_addresses(const void* target, const void* source, std::size_t bytes) {
  require(bytes == 0 || (target != nullptr && source != nullptr), "a pointer is null");
}

void require_addresses(const std::vector<Block>& blocks) {
  for (const Block& block : blocks) require_addresses(block.target, block.source, block.bytes);
}

// A kernel that met ordinary memory would end the process's use of the GPU. Asking about every
// block would take longer than copying it, so this asks about the first.
void require_pinned(const std::vector<Block>& blocks, bool host_is_target) {
  const auto first = std::ranges::find_if(blocks, [](const Block& one) { return one.bytes > 0; });
  if (first == blocks.end()) return;
  const void* host = host_is_target ? first->target : first->source;
  cudaPointerAttributes attributes{};
  CUMEM_CUDA(cudaPointerGetAttributes, &attributes, host);
  require(attributes.type != cudaMemoryTypeUnregistered && attributes.devicePointer == host,
          "a block that is said to be pinned is not memory that kernels can use");
}

}  // namespace

// A lane whose slots wait behind one stream's kernel must not hold up another stream.
class Copier::Lanes {
 public:
  explicit Lanes(const CopierOptions& options) : shape_(shape_for(options)), team_(shape_.threads) {
    const BesideCaptures beside_captures;
    CUMEM_CUDA(load_block_kernel);
    Seat& first = seats_.emplace_back(shape_, team_);
    first.lane.ring();
    first.state = first.lane.state();
  }

  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  ~Lanes() {
    try {
      const OnDevice on_device(device_);
      const BesideCaptures beside_captures;
      for (const Seat& seat : seats_) {
        for (const Backoff backoff; !seat.lane.idle();) backoff.wait();
      }
      seats_.clear();
    } catch (const CudaError&) {
      return;  // The device is lost, or the process is ending: nothing is in flight.
    }
  }

  template <class Call>
  void serve(cudaStream_t stream, Call call) {
    const OnDevice on_device(device_);
    const BesideCaptures beside_captures;
    refuse_capture(stream);
    const auto vacate = [this](Seat* seat) { leave(*seat); };
    const std::unique_ptr<Seat, decltype(vacate)> seat(&take(key_of(stream)), vacate);
    call(seat->lane);
  }

  CopierState state() {
    const std::lock_guard lock(mutex_);
    CopierState all = seats_.back().state;
    all.pinned_bytes = 0;
    for (const Seat& seat : seats_) all.pinned_bytes += seat.state.pinned_bytes;
    return all;
  }

 private:
  struct Seat {
    Seat(const RingShape& shape, ThreadTeam& team) : lane(shape, team) {}

    CopierLane lane;
    bool taken = false;
    StreamKey stream;
    CopierState state{};
  };

  Seat* best_seat(StreamKey stream) {
    const auto vacant = [this](auto suits) -> Seat* {
      const auto found = std::ranges::find_if(
          seats_, [&](const Seat& seat) { return !seat.taken && suits(seat); });
      return found == seats_.end() ? nullptr : &*found;
    };
    if (Seat* own = vacant([&](const Seat& seat) { return seat.stream == stream; })) return own;
    Seat* idle = vacant([](const Seat& seat) { return seat.lane.idle(); });
    if (idle == nullptr && seats_.size() < kMostLanes) idle = &seats_.emplace_front(shape_, team_);
    // A busy one is only borrowed, or this stream would come back to it when others are idle.
    if (idle == nullptr) return vacant([](const Seat& /*any*/) { return true; });
    idle->stream = stream;
    return idle;
  }

  Seat& take(StreamKey stream) {
    std::unique_lock lock(mutex_);
    Seat* seat = nullptr;
    vacated_.wait(lock, [&] { return (seat = best_seat(stream)) != nullptr; });
    seat->taken = true;
    return *seat;
  }

  void leave(Seat& seat) {
    const std::lock_guard lock(mutex_);
    seat.taken = false;
    seat.state = seat.lane.state();
    // The list stays in the order of last use.
    const auto place = std::ranges::find_if(seats_, [&](const Seat& one) { return &one == &seat; });
    seats_.splice(seats_.end(), seats_, place);
    vacated_.notify_all();  // One that wakes may throw, and wake no other.
  }

  int device_ = current_device();
  RingShape shape_;
  ThreadTeam team_;
  std::mutex mutex_;
  std::condition_variable vacated_;
  std::list<Seat> seats_;
};

Copier::Copier(const CopierOptions& options) : lanes_(std::make_unique<Lanes>(options)) {}
Copier::Copier(Copier&& other) noexcept = default;
Copier& Copier::operator=(Copier&& other) noexcept = default;
Copier::~Copier() = default;

void Copier::to_device(void* device, const void* host, std::size_t bytes, cudaStream_t stream) {
  require_addresses(device, host, bytes);
  lanes_->serve(stream, [&](CopierLane& lane) {
    lane.to_device(static_cast<std::byte*>(device), {static_cast<const std::byte*>(host), bytes},
                   stream);
  });
}

void Copier::to_host(void* host, const void* device, std::size_t bytes, cudaStream_t stream) {
  require_addresses(host, device, bytes);
  lanes_->serve(stream, [&](CopierLane& lane) {
    lane.to_host({static_cast<std::byte*>(host), bytes}, static_cast<const std::byte*>(device),
                 stream);
  });
}

void Copier::to_device(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream) {
  require_addresses(blocks);
  lanes_->serve(stream, [&](CopierLane& lane) {
    if (host == HostMemory::kOrdinary) return lane.pack_to_device(blocks, stream);
    require_pinned(blocks, false);
    lane.copy_pinned(blocks, stream);
  });
}

void Copier::to_host(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream) {
  require_addresses(blocks);
  lanes_->serve(stream, [&](CopierLane& lane) {
    if (host == HostMemory::kOrdinary) return lane.unpack_to_host(blocks, stream);
    require_pinned(blocks, true);
    lane.copy_pinned(blocks, stream);
  });
}

std::size_t Copier::load(void* device, std::size_t capacity, const std::vector<FileRange>& ranges,
                         cudaStream_t stream, PageCache cache) {
  const std::vector<FileRange> known = with_lengths(ranges);
  std::size_t bytes = 0;
  for (const FileRange& range : known) {
    require(range.bytes <= capacity - bytes, "the ranges are larger than the capacity");
    bytes += range.bytes.value();
  }
  require_addresses(device, &ranges, bytes);
  lanes_->serve(stream, [&](CopierLane& lane) {
    lane.load(static_cast<std::byte*>(device), known, stream, cache);
  });
  return bytes;
}

void Copier::store(const std::filesystem::path& file, std::uint64_t offset, const void* device,
                   std::size_t bytes, cudaStream_t stream, PageCache cache) {
  constexpr std::uint64_t kLargestFile = std::numeric_limits<std::int64_t>::max();
  require(bytes <= kLargestFile && offset <= kLargestFile - bytes, "no file can be so long");
  require_addresses(&file, device, bytes);
  lanes_->serve(stream, [&](CopierLane& lane) {
    lane.store(file, {offset, bytes}, static_cast<const std::byte*>(device), stream, cache);
  });
}

CopierState Copier::state() const { return lanes_->state(); }

}  // namespace cumem
