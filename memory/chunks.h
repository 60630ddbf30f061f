#pragma once

#include <cstddef>
#include <vector>

namespace cumem {

struct Chunk {
  std::size_t offset;
  std::size_t bytes;

  [[nodiscard]] std::size_t end() const { return offset + bytes; }
};

// Cuts `bytes` into chunks that double from `smallest` up to `largest` and halve again at the end.
// Nothing overlaps a pipeline's first and last chunk, so those are small; the rest are large,
// because each costs a submission. Every offset is a multiple of min(smallest, largest), provided
// that `largest` is.
std::vector<Chunk> plan_chunks(std::size_t bytes, std::size_t smallest, std::size_t largest);

}  // namespace cumem
