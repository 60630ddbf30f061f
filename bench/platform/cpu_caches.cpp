#include "bench/platform/cpu_caches.h"

#include <algorithm>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace cumem {
namespace {

#if defined(__x86_64__)
bool has_clflushopt() {
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
         (features & bit_CLFLUSHOPT) != 0;
}

__attribute__((target("clflushopt"))) void flush_lines(ConstBytes piece) {
  constexpr std::size_t kLineBytes = 64;
  // On Intel's CPUs each plain flush waits for the one before.
  static const bool kOverlaps = has_clflushopt();
  for (std::size_t at = 0; at < piece.size(); at += kLineBytes) {
    auto* line = const_cast<std::byte*>(&piece[at]);
    kOverlaps ? __builtin_ia32_clflushopt(line) : __builtin_ia32_clflush(line);
  }
  __builtin_ia32_mfence();
}
#else
void flush_lines(ConstBytes /*piece*/) {}
#endif

}  // namespace

void flush_from_caches(ConstBytes memory, ThreadTeam& team) {
  const ConstBytes end = memory.last(std::min(memory.size(), kMostCachedBytes));
  team.for_each_piece(end.size(), kMiB, team.size(), [end](std::size_t offset, std::size_t bytes) {
    flush_lines(end.subspan(offset, bytes));
  });
}

}  // namespace cumem
