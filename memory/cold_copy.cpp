#include "memory/cold_copy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace cumem {

#if defined(__x86_64__)

namespace {

constexpr std::size_t kLine = 64;
constexpr std::size_t kPage = 4096;
// With no target to fetch, there is room to read several pages at once.
constexpr std::size_t kGroup = 4 * kPage;

void prefetch_into_l2(const std::byte* address) { __builtin_prefetch(address, 0, 2); }

void stream_line(std::byte* target, const std::byte* source) {
  for (std::size_t i = 0; i < kLine / sizeof(__m128i); ++i) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target) + i,
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source) + i));
  }
}

}  // namespace

void cold_copy(std::byte* target, const std::byte* source, std::size_t bytes) {
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(target) % kLine);
  std::memcpy(target, source, done);
  for (; done + kGroup <= bytes; done += kGroup) {
    const bool group_follows = done + 2 * kGroup <= bytes;
    for (std::size_t line = done; line < done + kPage; line += kLine) {
      for (std::size_t at = line; at < done + kGroup; at += kPage) {
        if (group_follows) prefetch_into_l2(source + at + kGroup);
        stream_line(target + at, source + at);
      }
    }
  }
  for (; done + kLine <= bytes; done += kLine) stream_line(target + done, source + done);
  std::memcpy(target + done, source + done, bytes - done);
  _mm_sfence();  // A release does not order streaming stores.
}

#else

void cold_copy(std::byte* target, const std::byte* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
}

#endif

}  // namespace cumem
