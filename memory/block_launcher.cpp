#include "memory/block_launcher.h"

#include <algorithm>
#include <utility>

#include "memory/backoff.h"

namespace cumem {

BlockLauncher::BlockLauncher() {
  for (std::size_t list = 0; list < kLists; ++list) launched_.emplace_back(cudaEventDisableTiming);
}

BlockPart* BlockLauncher::vacant_list() const {
  for (const Backoff backoff; !launched_[next_].reached();) backoff.wait();
  return reinterpret_cast<BlockPart*>(memory_.data()) + next_ * kPartsInAList;
}

void BlockLauncher::launch(const BlockPart* list, std::size_t parts, cudaStream_t stream) {
  CUMEM_CUDA(copy_block_parts, list, parts, stream);
  launched_[next_].record(stream);
  next_ = (next_ + 1) % kLists;
}

void BlockLauncher::enqueue(std::span<const Block> blocks, cudaStream_t stream) {
  BlockPart* list = nullptr;
  std::size_t parts = 0;
  for (const Block& block : blocks) {
    for (std::size_t done = 0; done < block.bytes; done += kMostPartBytes) {
      if (parts == 0) list = vacant_list();
      list[parts++] = {static_cast<std::byte*>(block.target) + done,
                       static_cast<const std::byte*>(block.source) + done,
                       std::min(kMostPartBytes, block.bytes - done)};
      if (parts == kPartsInAList) launch(list, std::exchange(parts, 0), stream);
    }
  }
  if (parts > 0) launch(list, parts, stream);
}

bool BlockLauncher::idle() const { return std::ranges::all_of(launched_, &Event::reached); }

void BlockLauncher::abandon() { std::ranges::for_each(launched_, &Event::abandon); }

}  // namespace cumem
