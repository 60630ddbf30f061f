#include "memory/argument_checks.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>
#include <utility>

#include "memory/bytes.h"
#include "memory/driver.h"
#include "memory/driver_copy.h"

namespace cumem {
namespace {

constexpr const char* kNotDevice = "the device's range is not all memory that CUDA allocated";
constexpr const char* kDeviceAsHost = "the host's address is device memory";

[[noreturn]] void refuse_argument(const char* complaint) {
  throw std::invalid_argument(std::string("cumem::Copier: ") + complaint);
}

std::uintptr_t start_of(const void* address, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (bytes > 0 && address == nullptr) refuse_argument("a pointer is null");
  if (start + bytes < start) refuse_argument("a range ends past the last address");
  return start;
}

bool require_ends(std::span<const Block> blocks, cudaMemcpyKind kind, bool on_host) {
  AllocationCache cache;
  bool kernels_can_use = true;
  for (const Block& block : blocks) {
    const std::uintptr_t start =
        start_of(on_host ? host_of(block, kind) : device_of(block, kind), block.bytes);
    for (std::uintptr_t next = start; next < start + block.bytes;) {
      const Allocation& found = cache.at(next);
      if (found.kind == Allocation::Kind::kPageable) {
        refuse_argument(on_host ? "a block that is said to be pinned is pageable memory"
                                : kNotDevice);
      }
      if (on_host && found.kind == Allocation::Kind::kDevice) refuse_argument(kDeviceAsHost);
      kernels_can_use = kernels_can_use && found.kernels_can_use;
      next = found.end;
    }
  }
  return kernels_can_use;
}

}  // namespace

void require(bool holds, const char* complaint) {
  if (!holds) refuse_argument(complaint);
}

void require_device_ranges(std::span<const DeviceRange> ranges) {
  std::vector<Block> blocks;
  blocks.reserve(ranges.size());
  for (const DeviceRange& range : ranges) blocks.push_back({range.start, nullptr, range.bytes});
  require_device_ends(blocks, cudaMemcpyHostToDevice);
}

// CUDA knows no bounds of pageable memory. But device and managed memory lie in aligned regions
// that they share with no other kind, so one question serves a region.
bool require_host_ends(std::span<const Block> blocks, cudaMemcpyKind kind) {
  constexpr std::size_t kRegionBytes = 2 * kMiB;
  constexpr std::size_t kMostRemembered = 4096;
  std::vector<std::uintptr_t> remembered(std::bit_ceil(std::min(blocks.size(), kMostRemembered)));
  bool any_managed = false;
  for (const Block& block : blocks) {
    const std::uintptr_t region = start_of(host_of(block, kind), block.bytes) / kRegionBytes;
    std::uintptr_t& entry = remembered[region & (remembered.size() - 1)];
    if (block.bytes == 0 || std::exchange(entry, region) == region) continue;
    const Allocation::Kind found = allocation_at(host_of(block, kind)).kind;
    require(found != Allocation::Kind::kDevice, kDeviceAsHost);
    any_managed = any_managed || found == Allocation::Kind::kManaged;
  }
  return any_managed;
}

bool require_pinned_host_ends(std::span<const Block> blocks, cudaMemcpyKind kind) {
  return require_ends(blocks, kind, true);
}

bool require_device_ends(std::span<const Block> blocks, cudaMemcpyKind kind) {
  return require_ends(blocks, kind, false);
}

}  // namespace cumem
