#include "cumem/pinned_buffer.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>
#include <vector>

#include "memory/beside_captures.h"
#include "memory/host_limits.h"
#include "memory/registration.h"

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

Mapping populated_for(std::size_t bytes, int cpus) {
  require_room(bytes);
  // Clearing a huge page would cost more than pinning the few small ones.
  const PageSize pages = bytes < kMiB ? PageSize::kSmall : pages_for_pinning();
  Mapping mapping = Mapping::to_pin(bytes, pages);
  constexpr std::size_t kBytesWorthAThread = 4 * kMiB;
  const auto useful = static_cast<int>(std::min<std::size_t>(bytes / kBytesWorthAThread, 1024));
  if (useful > 1 && cpus == 0) cpus = populate_threads_for(usable_cpus());
  ThreadTeam team(std::min(cpus, useful));
  mapping.populate(team, team.size());
  return mapping;
}

}  // namespace

struct PinnedBuffer::Pages {
  Mapping mapping;
  std::size_t step_bytes;
  std::vector<Registration> steps;

  template <class Copy>
  void for_each_step(std::size_t offset, std::size_t bytes, Copy copy) const {
    for (std::size_t done = 0; done < bytes;) {
      const std::size_t at = offset + done;
      const std::size_t count = std::min(bytes - done, step_bytes - at % step_bytes);
      copy(mapping.bytes().data() + at, done, count);
      done += count;
    }
  }
};

PinnedBuffer::PinnedBuffer(std::size_t bytes, const PinnedOptions& options) {
  if (options.cpus < 0) throw std::invalid_argument("cumem::PinnedBuffer: cpus is negative");
  if (bytes == 0) return;
  const std::size_t step = options.step_bytes == 0 ? bytes : std::min(options.step_bytes, bytes);
  pages_ = std::make_unique<Pages>(
      Pages{populated_for(bytes, options.cpus), round_up(step, page_bytes()), {}});
  const BesideCaptures beside_captures;
  pages_->for_each_step(0, bytes, [this](std::byte* host, std::size_t done, std::size_t count) {
    if (done > 0) std::this_thread::sleep_for(kPauseBetweenSteps);
    pages_->steps.emplace_back(Bytes(host, count));
  });
  if (pages_->steps.front().device_address() != data()) {
    throw CudaError("kernels use registered memory at the CPU's address", cudaErrorNotSupported);
  }
}

PinnedBuffer::PinnedBuffer(PinnedBuffer&& other) noexcept = default;

PinnedBuffer& PinnedBuffer::operator=(PinnedBuffer&& other) noexcept {
  PinnedBuffer replaced(std::move(other));
  pages_.swap(replaced.pages_);
  return *this;
}

PinnedBuffer::~PinnedBuffer() {
  if (!pages_) return;
  const BesideCaptures beside_captures;
  pages_.reset();
}

std::byte* PinnedBuffer::data() const { return pages_ ? pages_->mapping.bytes().data() : nullptr; }

std::size_t PinnedBuffer::size() const { return pages_ ? pages_->mapping.bytes().size() : 0; }

bool PinnedBuffer::has_range(std::size_t offset, std::size_t bytes) const {
  if (offset > size() || bytes > size() - offset) {
    throw std::invalid_argument("cumem::PinnedBuffer: the range ends past the buffer");
  }
  return bytes > 0;
}

void PinnedBuffer::to_device(void* device, std::size_t offset, std::size_t bytes,
                             cudaStream_t stream) const {
  if (!has_range(offset, bytes)) return;
  pages_->for_each_step(offset, bytes, [&](std::byte* host, std::size_t done, std::size_t count) {
    CUMEM_CUDA(cudaMemcpyAsync, static_cast<std::byte*>(device) + done, host, count,
               cudaMemcpyHostToDevice, stream);
  });
}

void PinnedBuffer::to_host(std::size_t offset, const void* device, std::size_t bytes,
                           cudaStream_t stream) const {
  if (!has_range(offset, bytes)) return;
  pages_->for_each_step(offset, bytes, [&](std::byte* host, std::size_t done, std::size_t count) {
    CUMEM_CUDA(cudaMemcpyAsync, host, static_cast<const std::byte*>(device) + done, count,
               cudaMemcpyDeviceToHost, stream);
  });
}

}  // namespace cumem
