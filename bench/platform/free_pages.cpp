#include "bench/platform/free_pages.h"

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <new>
#include <utility>

#include "bench/platform/cpu_caches.h"
#include "memory/cold_copy.h"

namespace cumem {
namespace {

void evict(Bytes memory) {
  static constexpr std::array<std::byte, 16 * kKiB> kZeroes{};
  for (std::size_t offset = 0; offset < memory.size(); offset += kZeroes.size()) {
    cold_copy(&memory[offset], kZeroes.data(), std::min(kZeroes.size(), memory.size() - offset));
  }
}

}  // namespace

void cool_free_pages(std::size_t bytes, PageSize pages, ThreadTeam& team, int threads) {
  // Beside small pages of 64 KiB a huge one has 512 MiB, which no cache holds.
  if (bytes == 0 || page_bytes(pages) > kMostCachedBytes) return;
  const std::size_t taken = round_up(std::min(bytes, kMostCachedBytes), page_bytes(pages));
  const Mapping mapping = Mapping::anonymous(taken, pages);
  mapping.populate(team, threads);
  team.for_each_piece(taken, 2 * kMiB, threads, [&mapping](std::size_t offset, std::size_t count) {
    evict(mapping.bytes().subspan(offset, count));
  });
}

void settle_heap() {
  // glibc's starting values. Left to adapt, they would depend on what was freed before.
  mallopt(M_MMAP_THRESHOLD, 128 * kKiB);
  mallopt(M_TRIM_THRESHOLD, 128 * kKiB);
  // malloc fills a hole before it maps or grows, so they are all plugged, for good.
  static void* plugs = nullptr;
  for (const std::size_t bytes : {64 * kKiB, kKiB}) {
    const void* end = sbrk(0);
    for (std::size_t left = mallinfo2().fordblks / bytes; left > 0 && sbrk(0) == end; --left) {
      auto* plug = static_cast<void**>(std::malloc(bytes));
      if (plug == nullptr) throw std::bad_alloc();
      *plug = std::exchange(plugs, plug);
    }
  }
}

void return_free_heap() { malloc_trim(0); }

}  // namespace cumem
