#pragma once

#include "memory/block_launcher.h"
#include "memory/driver.h"
#include "memory/staging_ring.h"
#include "memory/stream_pool.h"

namespace cumem {

// What a Copier keeps for one CUDA context: the one that is current when this is made.
class ContextState {
 public:
  ContextState(const RingShape& shape, ThreadTeam& team);
  ContextState(const ContextState&) = delete;
  ContextState& operator=(const ContextState&) = delete;
  ~ContextState();

  [[nodiscard]] std::uint64_t context_id() const { return context_id_; }
  // False after cudaDeviceReset or cuCtxDestroy.
  [[nodiscard]] bool has_context() const;
  [[nodiscard]] std::size_t pinned_bytes() const;

  StreamPool<StagingRing> rings;
  StreamPool<BlockLauncher> launchers;

 private:
  CudaContext context_ = current_context();
  std::uint64_t context_id_ = current_context_id();
  ConstBytes first_memory_ = rings.add().memory();
  std::uint64_t first_memory_id_ = allocation_id(first_memory_.data());
};

}  // namespace cumem
