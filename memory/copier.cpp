#include "cumem/copier.h"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <list>
#include <mutex>
#include <tuple>

#include "memory/argument_checks.h"
#include "memory/beside_captures.h"
#include "memory/driver_copy.h"
#include "memory/file_ranges.h"
#include "memory/host_limits.h"
#include "memory/transfers.h"

namespace cumem {
namespace {

constexpr int kMostCpus = 1024;
constexpr std::size_t kLargestRing = 8 * kGiB;

RingShape shape_for(const CopierOptions& options) {
  require(options.cpus >= 0 && options.cpus <= kMostCpus, "cpus must be from 0 to 1024");
  require(options.ring_bytes <= kLargestRing, "ring_bytes must be 8 GiB or less");
  RingShape shape = RingShape::for_machine(options.cpus == 0 ? usable_cpus() : 1,
                                           options.ring_bytes == 0 ? last_level_cache_bytes() : 0);
  if (options.cpus != 0) shape.threads = options.cpus;
  if (options.ring_bytes != 0) {
    const std::size_t blocks = options.ring_bytes / RingShape::kChunks / kDiskBlockBytes;
    require(blocks > 0, "ring_bytes must be 20 KiB or more");
    shape.chunk_bytes = blocks * kDiskBlockBytes;
  }
  return shape;
}

// While it lives, the thread is in the stream's context. A default stream is that of the thread's
// own context or, if it has none, of `device`.
class OnStream {
 public:
  OnStream(cudaStream_t stream, int device) {
    if (stream != cudaStreamLegacy && stream != cudaStreamPerThread) {
      context_.enter(context_of(stream));
    } else if (context_.before() == nullptr) {
      CUMEM_CUDA(cudaSetDevice, device);
    }
    beside_captures_.emplace();
    CUMEM_CUDA(cudaStreamIsCapturing, stream, &capture_);
  }

  [[nodiscard]] bool is_captured() const { return capture_ != cudaStreamCaptureStatusNone; }

 private:
  ContextGuard context_;
  std::optional<BesideCaptures> beside_captures_;
  cudaStreamCaptureStatus capture_{};
};

// To the device, it sends the smallest copies along with the command. It stages the next larger in
// buffers that all streams share, and that a copy behind a long kernel would keep from the others.
bool driver_is_quicker(std::size_t bytes, cudaStream_t stream) {
  return bytes <= 64 * kKiB || (bytes <= 256 * kKiB && is_idle(stream));
}

}  // namespace

class Copier::Engine {
 public:
  // It does not start CUDA, as it may run before main() or a fork. If the thread has, it pins the
  // first ring now rather than in the first call.
  explicit Engine(const CopierOptions& options) : shape_(shape_for(options)) {
    if (current_context() == nullptr) return;
    CUMEM_CUDA(cudaGetDevice, &home_device_);
    const BesideCaptures beside_captures;
    this_context();
    // Before main() the kernel may not be registered yet. Its first launch then loads it.
    if (load_block_kernel() != cudaSuccess) cudaGetLastError();
  }

  void copy(const Block& block, cudaMemcpyKind kind, cudaStream_t stream) {
    if (block.bytes == 0) return;
    const std::span whole(&block, 1);
    const OnStream on_stream = enter(stream);
    if (on_stream.is_captured()) return capture(whole, kind, stream);
    require_host_ends(whole, kind);
    require_device_ends(whole, kind);
    if ((kind == cudaMemcpyHostToDevice && driver_is_quicker(block.bytes, stream)) ||
        allocation_at(host_of(block, kind)).kind != Allocation::Kind::kPageable) {
      latest_threads_ = 1;
      return copy_by_driver(whole, kind, stream);
    }
    auto* target = static_cast<std::byte*>(block.target);
    const auto* source = static_cast<const std::byte*>(block.source);
    transfer(stream, [&](Transfers& transfers) {
      if (kind == cudaMemcpyHostToDevice) return transfers.to_device(target, {source, block.bytes});
      transfers.to_host({target, block.bytes}, source);
    });
  }

  void copy(std::span<const Block> blocks, HostMemory host, cudaMemcpyKind kind,
            cudaStream_t stream) {
    if (blocks.empty()) return;
    const OnStream on_stream = enter(stream);
    if (on_stream.is_captured()) return capture(blocks, kind, stream);
    const bool by_kernel = require_device_ends(blocks, kind);
    if (host == HostMemory::kPinned) {
      const bool both = require_pinned_host_ends(blocks, kind) && by_kernel;
      return transfer(stream,
                      [&](Transfers& transfers) { transfers.enqueue_blocks(blocks, kind, both); });
    }
    // On some systems the CPU may not touch managed memory while any kernel runs.
    if (require_host_ends(blocks, kind)) return copy_by_driver(blocks, kind, stream);
    transfer(stream,
             [&](Transfers& transfers) { transfers.stage_blocks(blocks, kind, by_kernel); });
  }

  template <class Work>
  void move_file(std::span<const DeviceRange> on_device, cudaStream_t stream, Work work) {
    const OnStream on_stream = enter(stream);
    require(!on_stream.is_captured(), "a graph cannot capture the reading or writing of a file");
    require_device_ranges(on_device);
    transfer(stream, work);
  }

  CopierState state() {
    const std::lock_guard lock(mutex_);
    CopierState state{latest_threads_, shape_.chunk_bytes, 0};
    for (const ContextState& context : contexts_) state.pinned_bytes += context.pinned_bytes();
    return state;
  }

  // A forked child has none of the threads, the pinned memory or CUDA.
  [[nodiscard]] bool is_inherited() const { return process_ != 0 && process_ != getpid(); }

 private:
  [[nodiscard]] OnStream enter(cudaStream_t stream) const {
    if (is_inherited()) throw CudaError("a Copier in a forked child", cudaErrorInitializationError);
    return {stream, home_device_};
  }

  // A graph would replay the copies of a ring that holds other data by then.
  static void capture(std::span<const Block> blocks, cudaMemcpyKind kind, cudaStream_t stream) {
    require_host_ends(blocks, kind);
    enqueue_copies(blocks, kind, stream);
  }

  template <class Work>
  void transfer(cudaStream_t stream, Work work) {
    ContextState& context = this_context();
    Transfers transfers(context, shape_, *team_, stream);
    work(transfers);
    latest_threads_ = transfers.threads();
  }

  ContextState& this_context() {
    const std::uint64_t id = current_context_id();
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(contexts_, id, &ContextState::context_id);
    if (found != contexts_.end()) return *found;
    contexts_.remove_if(std::not_fn(&ContextState::has_context));
    process_ = getpid();
    if (!team_) team_.emplace(shape_.threads, cpus_);
    return contexts_.emplace_back(shape_, *team_);
  }

  RingShape shape_;
  std::vector<int> cpus_ = allowed_cpus();
  int home_device_ = 0;
  std::atomic<pid_t> process_{0};
  std::atomic<int> latest_threads_{shape_.threads};
  std::mutex mutex_;
  std::optional<ThreadTeam> team_;
  std::list<ContextState> contexts_;
};

Copier::Copier(const CopierOptions& options) : engine_(std::make_unique<Engine>(options)) {}
Copier::Copier(Copier&& other) noexcept = default;

Copier& Copier::operator=(Copier&& other) noexcept {
  Copier replaced(std::move(other));
  engine_.swap(replaced.engine_);
  return *this;
}

Copier::~Copier() {
  if (engine_ && engine_->is_inherited()) std::ignore = engine_.release();
}

void Copier::to_device(void* device, const void* host, std::size_t bytes, cudaStream_t stream,
                       DefaultStream zero) {
  engine_->copy({device, host, bytes}, cudaMemcpyHostToDevice, named(stream, zero));
}

void Copier::to_host(void* host, const void* device, std::size_t bytes, cudaStream_t stream,
                     DefaultStream zero) {
  engine_->copy({host, device, bytes}, cudaMemcpyDeviceToHost, named(stream, zero));
}

void Copier::to_device(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream,
                       DefaultStream zero) {
  engine_->copy(blocks, host, cudaMemcpyHostToDevice, named(stream, zero));
}

void Copier::to_host(const std::vector<Block>& blocks, HostMemory host, cudaStream_t stream,
                     DefaultStream zero) {
  engine_->copy(blocks, host, cudaMemcpyDeviceToHost, named(stream, zero));
}

std::size_t Copier::load(void* device, std::size_t capacity, const std::vector<FileRange>& ranges,
                         cudaStream_t stream, PageCache cache, DefaultStream zero) {
  return load({{device, capacity}}, ranges, stream, cache, zero);
}

std::size_t Copier::load(const std::vector<DeviceRange>& targets,
                         const std::vector<FileRange>& ranges, cudaStream_t stream, PageCache cache,
                         DefaultStream zero) {
  constexpr const char* kNoRoom = "the ranges are larger than the capacity";
  const std::vector<FileRange> known = with_lengths(ranges);
  std::size_t bytes = 0;
  for (const FileRange& range : known) {
    require(range.bytes <= std::numeric_limits<std::size_t>::max() - bytes, kNoRoom);
    bytes += range.bytes.value();
  }
  std::vector<DeviceRange> filled = targets;
  std::size_t left = bytes;
  for (DeviceRange& target : filled) {
    target.bytes = std::min(target.bytes, left);
    left -= target.bytes;
  }
  require(left == 0, kNoRoom);
  engine_->move_file(filled, named(stream, zero),
                     [&](Transfers& transfers) { transfers.load(filled, known, cache); });
  return bytes;
}

void Copier::store(const std::filesystem::path& file, std::uint64_t offset, const void* device,
                   std::size_t bytes, cudaStream_t stream, PageCache cache, DefaultStream zero) {
  constexpr std::uint64_t kLargestFile = std::numeric_limits<std::int64_t>::max();
  require(bytes <= kLargestFile && offset <= kLargestFile - bytes, "no file can be so long");
  const DeviceRange source{const_cast<void*>(device), bytes};
  engine_->move_file({&source, 1}, named(stream, zero), [&](Transfers& transfers) {
    transfers.store(file, {offset, bytes}, static_cast<const std::byte*>(device), cache);
  });
}

CopierState Copier::state() const { return engine_->state(); }

}  // namespace cumem
