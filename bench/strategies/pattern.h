#pragma once

#include <cstdint>

#include "bench/strategies/buffer.h"

// Test data: whole numbers from 1 to 64 as floats, hashed from their position and a seed, so that
// every sum is exact and a misplaced block shows.
namespace cumem {

// Pieces start at a multiple of this.
inline constexpr std::size_t kPatternBlockBytes = 4 * kKiB;

void write_pattern(unsigned seed, Bytes piece, std::size_t offset);
Contents pattern(unsigned seed);

// Fills with NaN, which no kernel here produces.
void poison(Buffer& buffer);

// Reads every 32-bit word and sums them modulo 2^32.
std::uint32_t checksum(ConstBytes memory);

std::uint64_t hash(std::uint64_t value);

}  // namespace cumem
