#pragma once

#include "memory/allocation.h"
#include "memory/stream.h"

namespace cumem {

// A kernel of known length on a stream of its own. It uses no memory but its own flag.
class Blocker {
 public:
  Blocker() : started_(allocate_pinned(sizeof(int))) {}

  // Returns once the kernel is running.
  void start(double seconds) const;
  [[nodiscard]] bool running() const { return !stream_.idle(); }
  void wait() const { stream_.synchronize(); }

 private:
  Stream stream_;
  PinnedMemory started_;
};

}  // namespace cumem
