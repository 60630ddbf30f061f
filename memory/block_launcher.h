#pragma once

#include <span>
#include <vector>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "memory/block_kernel.h"
#include "memory/stream.h"

namespace cumem {

// Copies blocks by a kernel, which reads its list from pinned memory. One caller at a time.
class BlockLauncher {
 public:
  BlockLauncher();

  // Waits only when every list is still in flight. After an exception the GPU must finish what was
  // enqueued before this is used again.
  void enqueue(std::span<const Block> blocks, cudaStream_t stream);
  [[nodiscard]] bool idle() const;
  // For when the context has been destroyed, and its events with it.
  void abandon();

  static constexpr std::size_t kLists = 16;
  static constexpr std::size_t kPartsInAList = 4096;
  static constexpr std::size_t kPinnedBytes = kLists * kPartsInAList * sizeof(BlockPart);

 private:
  // The next list, once its last kernel has ended.
  [[nodiscard]] BlockPart* vacant_list() const;
  void launch(const BlockPart* list, std::size_t parts, cudaStream_t stream);

  PinnedBuffer memory_{kPinnedBytes};
  std::vector<Event> launched_;
  std::size_t next_ = 0;
};

}  // namespace cumem
