#include "memory/context_state.h"

#include "memory/beside_captures.h"

namespace cumem {
namespace {

constexpr std::size_t kMostRings = 4;
constexpr std::size_t kMostLaunchers = 8;

}  // namespace

ContextState::ContextState(const RingShape& shape, ThreadTeam& team)
    : rings(kMostRings, [shape, &team] { return std::make_unique<StagingRing>(shape, team); }),
      launchers(kMostLaunchers, [] { return std::make_unique<BlockLauncher>(); }) {}

ContextState::~ContextState() {
  try {
    if (has_context()) {
      const ContextGuard guard;
      guard.enter(context_);
      const BesideCaptures beside_captures;
      launchers.clear_when_idle();
      rings.clear_when_idle();
    }
  } catch (const CudaError&) {
    // The device is lost, or the process is ending: nothing is in flight.
  }
  launchers.abandon();
  rings.abandon();
}

// Asking a destroyed context could crash, but its pinned memory ends with it.
bool ContextState::has_context() const {
  return allocation_id(first_memory_.data()) == first_memory_id_;
}

std::size_t ContextState::pinned_bytes() const {
  return rings.size() * first_memory_.size() + launchers.size() * BlockLauncher::kPinnedBytes;
}

}  // namespace cumem
