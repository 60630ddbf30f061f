#pragma once

#include "bench/platform/counters.h"

namespace cumem {

// What the OS shows of memory use, in bytes. What it does not offer is left out.
//   vm_lck, vm_pin, rss_anon, rss_file, rss_shmem   this process
//   cgroup                                          its cgroup
//   mlocked, pinned                                 the whole system
class OsMemory {
 public:
  OsMemory();

  // Each figure now, less what it was at construction.
  [[nodiscard]] Counters growth() const;

 private:
  Counters before_;
};

// Growth in memory that belongs to the process, which the page cache does not.
double own_bytes(Counters growth);

}  // namespace cumem
