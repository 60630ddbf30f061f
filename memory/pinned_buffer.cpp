#include "cumem/pinned_buffer.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "memory/allocation.h"
#include "memory/beside_captures.h"
#include "memory/driver.h"
#include "memory/driver_copy.h"
#include "memory/host_limits.h"
#include "memory/registration.h"
#include "memory/stream.h"

namespace cumem {
namespace {

// The driver's lock is not fair: without a pause the next step would take it before a thread that
// has been waiting wakes.
constexpr std::chrono::microseconds kPauseBetweenSteps{20};

// The host's out-of-memory killer would otherwise give the answer.
void require_room(std::size_t bytes) {
  constexpr std::size_t kWorthAskingBytes = 256 * kMiB;
  if (bytes < kWorthAskingBytes || bytes <= available_host_bytes()) return;
  throw std::system_error(std::make_error_code(std::errc::not_enough_memory),
                          "cumem::PinnedBuffer of " + std::to_string(bytes) + " bytes");
}

Mapping populated_for(std::size_t bytes, const PinnedOptions& options) {
  // Clearing a huge page would cost more than pinning the few small ones.
  const PageSize pages = bytes < kMiB ? PageSize::kSmall : pages_for_pinning();
  Mapping mapping = options.shared
                        ? Mapping(bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS)
                        : Mapping::to_pin(bytes, pages);
  int cpus = options.cpus;
  constexpr std::size_t kBytesWorthAThread = 4 * kMiB;
  const auto useful = static_cast<int>(std::min<std::size_t>(bytes / kBytesWorthAThread, 1024));
  if (useful > 1 && cpus == 0) cpus = populate_threads_for(usable_cpus());
  ThreadTeam team(std::min(cpus, useful));
  mapping.populate(team, team.size());
  return mapping;
}

}  // namespace

class PinnedBuffer::Pages {
 public:
  Pages(std::size_t bytes, const PinnedOptions& options) {
    require_room(bytes);
    const BesideCaptures beside_captures;
    // WSL2, for one, gives registered memory another address on the device.
    if (device_has(cudaDevAttrHostRegisterSupported) &&
        device_has(cudaDevAttrCanUseHostPointerForRegisteredMem)) {
      bytes_ = mapping_.emplace(populated_for(bytes, options)).bytes();
      register_in_steps(options.step_bytes == 0 ? bytes : std::min(options.step_bytes, bytes));
    } else {
      allocated_ = allocate_pinned(bytes);
      bytes_ = {allocated_.get(), bytes};
      std::memset(bytes_.data(), 0, bytes);
    }
    id_ = allocation_id(bytes_.data());
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  ~Pages() {
    if (allocation_id(bytes_.data()) != id_) {
      // The context has ended, and CUDA has let go of the memory.
      std::ranges::for_each(steps_, &Registration::abandon);
      std::ignore = allocated_.release();
      return;
    }
    const BesideCaptures beside_captures;
    steps_.clear();
    allocated_.reset();
  }

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] bool is_inherited() const { return process_ != getpid(); }

 private:
  void register_in_steps(std::size_t step_bytes) {
    const std::size_t step = round_up(step_bytes, page_bytes());
    for (std::size_t done = 0; done < bytes_.size(); done += step) {
      if (done > 0) std::this_thread::sleep_for(kPauseBetweenSteps);
      steps_.emplace_back(bytes_.subspan(done, std::min(step, bytes_.size() - done)));
    }
  }

  std::optional<Mapping> mapping_;
  std::vector<Registration> steps_;
  PinnedMemory allocated_;
  Bytes bytes_;
  std::uint64_t id_ = 0;
  pid_t process_ = getpid();
};

PinnedBuffer::PinnedBuffer(std::size_t bytes, const PinnedOptions& options) {
  if (options.cpus < 0) throw std::invalid_argument("cumem::PinnedBuffer: cpus is negative");
  if (bytes > 0) pages_ = std::make_unique<Pages>(bytes, options);
}

PinnedBuffer::PinnedBuffer(PinnedBuffer&& other) noexcept = default;

PinnedBuffer& PinnedBuffer::operator=(PinnedBuffer&& other) noexcept {
  PinnedBuffer replaced(std::move(other));
  pages_.swap(replaced.pages_);
  return *this;
}

PinnedBuffer::~PinnedBuffer() {
  // A forked child has no CUDA to give the memory back to.
  if (pages_ && pages_->is_inherited()) std::ignore = pages_.release();
}

std::byte* PinnedBuffer::data() const { return pages_ ? pages_->bytes().data() : nullptr; }

std::size_t PinnedBuffer::size() const { return pages_ ? pages_->bytes().size() : 0; }

std::byte* PinnedBuffer::range_at(std::size_t offset, std::size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    throw std::invalid_argument("cumem::PinnedBuffer: the range ends past the buffer");
  }
  return data() + offset;
}

void PinnedBuffer::to_device(void* device, std::size_t offset, std::size_t bytes,
                             cudaStream_t stream, DefaultStream zero) const {
  const Block block{device, range_at(offset, bytes), bytes};
  enqueue_copies({&block, 1}, cudaMemcpyHostToDevice, named(stream, zero));
}

void PinnedBuffer::to_host(std::size_t offset, const void* device, std::size_t bytes,
                           cudaStream_t stream, DefaultStream zero) const {
  const Block block{range_at(offset, bytes), device, bytes};
  enqueue_copies({&block, 1}, cudaMemcpyDeviceToHost, named(stream, zero));
}

}  // namespace cumem
