#include "bench/strategies/pattern.h"

#include <algorithm>
#include <array>

namespace cumem {
namespace {

// Each block is a window, at a hashed offset, into one random table that fits the L1 cache. Writing
// the pattern therefore runs at the speed of memory, which the CPU cases rely on.
constexpr std::size_t kBlock = kPatternBlockBytes / sizeof(float);
constexpr std::size_t kWindows = 4096;

const std::array<float, kWindows + kBlock>& random_table() {
  static const auto table = [] {
    std::array<float, kWindows + kBlock> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(hash(i) % 64);
    return values;
  }();
  return table;
}

}  // namespace

// The SplitMix64 finaliser.
std::uint64_t hash(std::uint64_t value) {
  value += 0x9E3779B97F4A7C15ULL;
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31U);
}

void write_pattern(unsigned seed, Bytes piece, std::size_t offset) {
  const std::span<float> values = view_as<float>(piece);
  const float* table = random_table().data();
  std::uint64_t block = hash(seed) + offset / kPatternBlockBytes;
  for (std::size_t start = 0; start < values.size(); start += kBlock, ++block) {
    const float* window = table + hash(block) % kWindows;
    const std::size_t count = std::min(kBlock, values.size() - start);
    for (std::size_t i = 0; i < count; ++i) values[start + i] = window[i] + 1;
  }
}

Contents pattern(unsigned seed) {
  return [seed](Bytes piece, std::size_t offset) { write_pattern(seed, piece, offset); };
}

void poison(Buffer& buffer) {
  buffer.write(
      [](Bytes piece, std::size_t /*offset*/) { std::ranges::fill(piece, std::byte{0xFF}); });
}

std::uint32_t checksum(ConstBytes memory) {
  using Word [[gnu::may_alias]] = std::uint32_t;
  const auto* words = reinterpret_cast<const Word*>(memory.data());
  std::uint32_t sum = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < memory.size() / sizeof(Word); ++i) sum += words[i];
  return sum;
}

}  // namespace cumem
