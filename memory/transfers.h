#pragma once

#include <span>

#include "cumem/copier.h"
#include "memory/context_state.h"

namespace cumem {

// How one call of a Copier moves its data. The arguments have been checked, and the stream's
// context is current.
class Transfers {
 public:
  Transfers(ContextState& context, const RingShape& shape, ThreadTeam& team, cudaStream_t stream)
      : context_(context), shape_(shape), team_(team), stream_(stream) {}

  // From or to pageable memory.
  void to_device(std::byte* device, ConstBytes host);
  void to_host(Bytes host, const std::byte* device);

  // `by_kernel` says that kernels can use every address that is not staged.
  void enqueue_blocks(std::span<const Block> blocks, cudaMemcpyKind kind, bool by_kernel);
  void stage_blocks(std::span<const Block> blocks, cudaMemcpyKind kind, bool by_kernel);

  // The ranges have their lengths, which add up to those of the targets.
  void load(std::span<const DeviceRange> targets, std::vector<FileRange> ranges, PageCache cache);
  void store(const std::filesystem::path& file, Chunk range, const std::byte* device,
             PageCache cache);

  // The most that a pass could use; 1 if none went through a ring.
  [[nodiscard]] int threads() const { return threads_; }

 private:
  // A call waits for a ring about as long as the driver would take, and then leaves it to that.
  static double driver_seconds(std::size_t bytes, std::size_t calls);

  void run(StagingRing& ring, cudaMemcpyKind kind, const RingPass& pass);
  [[nodiscard]] RingPass::Step copy_to(std::byte* device) const;
  [[nodiscard]] RingPass::Step copy_from(const std::byte* device) const;
  void populate(Bytes untouched) const;

  ContextState& context_;
  const RingShape& shape_;
  ThreadTeam& team_;
  cudaStream_t stream_;
  int threads_ = 1;
};

}  // namespace cumem
