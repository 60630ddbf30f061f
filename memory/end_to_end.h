#pragma once

#include <algorithm>
#include <vector>

#include "memory/chunks.h"

namespace cumem {

// Blocks or files that are laid end to end, so that a ring can take them for one array.
class EndToEnd {
 public:
  // Some bytes of one item.
  struct Part {
    std::size_t item;
    std::size_t in_item;
    // From the start of the range that was asked for.
    std::size_t in_range;
    std::size_t bytes;
  };

  void add(std::size_t bytes) { ends_.push_back(this->bytes() + bytes); }
  void lengthen_last(std::size_t bytes) { ends_.back() += bytes; }
  void reserve(std::size_t items) { ends_.reserve(items); }
  [[nodiscard]] std::size_t bytes() const { return ends_.empty() ? 0 : ends_.back(); }

  // In order, and leaving out empty items.
  template <class Visit>
  void for_each_part(Chunk range, Visit visit) const {
    auto end = std::ranges::upper_bound(ends_, range.offset);
    for (std::size_t at = range.offset; at < range.end(); at = *end) {
      while (*end <= at) ++end;
      const std::size_t start = end == ends_.begin() ? 0 : *(end - 1);
      visit(Part{static_cast<std::size_t>(end - ends_.begin()), at - start, at - range.offset,
                 std::min(*end, range.end()) - at});
    }
  }

 private:
  std::vector<std::size_t> ends_;
};

}  // namespace cumem
