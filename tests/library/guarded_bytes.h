#pragma once

#include <algorithm>
#include <cstring>

#include "bench/strategies/pattern.h"
#include "kernels/probes.h"
#include "memory/allocation.h"
#include "memory/mapping.h"
#include "memory/stream.h"

// Test data, and places for it with guards around them.
namespace cumem {

inline constexpr std::byte kGuard{0xA5};
inline constexpr std::size_t kGuardBytes = 64;

// Pageable memory that starts on a page, and is quick to get.
class HostBytes {
 public:
  explicit HostBytes(std::size_t bytes)
      : bytes_(bytes), mapping_(Mapping::anonymous(bytes + 8, PageSize::kHuge)) {}
  [[nodiscard]] std::byte* data() const { return mapping_.bytes().data(); }
  [[nodiscard]] Bytes bytes() const { return {data(), bytes_}; }

 private:
  std::size_t bytes_;
  Mapping mapping_;
};

// No two words are alike, so that a piece in another's place shows.
inline HostBytes random_bytes(std::size_t bytes, std::uint64_t seed) {
  HostBytes data(bytes);
  std::uint64_t position = hash(seed);
  for (std::uint64_t& word : view_as<std::uint64_t>(Bytes(data.data(), round_up(bytes, 8)))) {
    word = ++position * 0x9E3779B97F4A7C15U;
  }
  return data;
}

inline bool same(ConstBytes one, ConstBytes other) {
  return one.size() == other.size() && std::memcmp(one.data(), other.data(), one.size()) == 0;
}

inline bool untouched(ConstBytes memory) {
  return std::ranges::all_of(memory, [](std::byte one) { return one == kGuard; });
}

// Whether `whole` has `data` at `offset`, and guards around it.
inline bool holds(ConstBytes whole, std::size_t offset, ConstBytes data) {
  return untouched(whole.first(offset)) && same(whole.subspan(offset, data.size()), data) &&
         untouched(whole.subspan(offset + data.size()));
}

// `bytes` on the device, `offset` into their allocation and with guards around them.
class DeviceBytes {
 public:
  DeviceBytes(std::size_t bytes, std::size_t offset, const Stream& stream)
      : offset_(offset),
        whole_(offset + bytes + kGuardBytes),
        memory_(allocate_device(whole_)),
        stream_(stream) {
    stream.fill(memory_.get(), static_cast<int>(kGuard), whole_);
  }
  [[nodiscard]] std::byte* data() const { return memory_.get() + offset_; }

  [[nodiscard]] bool has(ConstBytes expected) const {
    const HostBytes found(whole_);
    stream_.copy_to_host(found.data(), memory_.get(), whole_);
    stream_.synchronize();
    return holds(found.bytes(), offset_, expected);
  }

 private:
  std::size_t offset_;
  std::size_t whole_;
  DeviceMemory memory_;
  const Stream& stream_;
};

inline void keep_busy(const Stream& stream, double seconds) {
  CUMEM_CUDA(kernels::spin, seconds, nullptr, stream.get());
}

}  // namespace cumem
