#include "memory/chunks.h"

#include <algorithm>

#include "memory/bytes.h"

namespace cumem {

std::vector<Chunk> plan_chunks(std::size_t bytes, std::size_t smallest, std::size_t largest) {
  std::vector<Chunk> chunks;
  for (std::size_t offset = 0; offset < bytes; offset = chunks.back().end()) {
    const std::size_t left = bytes - offset;
    const std::size_t growing = offset + smallest;
    const std::size_t shrinking = round_up(divide_up(left, 2), smallest);
    chunks.push_back({offset, std::min({largest, growing, shrinking, left})});
  }
  return chunks;
}

}  // namespace cumem
