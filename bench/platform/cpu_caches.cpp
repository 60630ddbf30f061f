#include "bench/platform/cpu_caches.h"

#include <algorithm>

namespace cumem {
namespace {

void flush_lines([[maybe_unused]] ConstBytes piece) {
#if defined(__x86_64__)
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t at = 0; at < piece.size(); at += kLineBytes) __builtin_ia32_clflush(&piece[at]);
  __builtin_ia32_mfence();
#endif
}

}  // namespace

void flush_from_caches(ConstBytes memory, ThreadTeam& team) {
  const ConstBytes end = memory.last(std::min(memory.size(), kMostCachedBytes));
  team.for_each_piece(end.size(), kMiB, team.size(), [end](std::size_t offset, std::size_t bytes) {
    flush_lines(end.subspan(offset, bytes));
  });
}

}  // namespace cumem
