#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "memory/bytes.h"
#include "memory/file.h"
#include "memory/thread_team.h"

namespace cumem {

enum class PageSize { kSmall, kHuge };
enum class Protection { kReadOnly, kWritable };
enum class Sharing { kPrivate, kShared };

// Threads that fault pages in contend in the kernel, so more than these are slower.
constexpr int populate_threads_for(int cpus) { return std::min(cpus - cpus / 4, 12); }

std::size_t page_bytes(PageSize size = PageSize::kSmall);
// Huge ones, but not where a huge page would dwarf a buffer, as on a system with 64 KiB pages.
PageSize pages_for_pinning();

// Touches every page from the calling thread.
void write_each_page(Bytes memory);
void read_each_page(ConstBytes memory);

// Whether the page at `address` has been touched and is in RAM.
bool is_resident(const std::byte* address);
// Hints for memory that is about to be written in full. They may do nothing.
void ask_for_huge_pages(Bytes memory);
void populate_for_writing(Bytes memory);

// A range from mmap.
class Mapping {
 public:
  // With the arguments of mmap itself.
  Mapping(std::size_t bytes, int protection, int flags, int descriptor = -1);
  static Mapping anonymous(std::size_t bytes, PageSize pages);
  // Anonymous, and absent from a forked child.
  static Mapping to_pin(std::size_t bytes, PageSize pages);
  static Mapping of_file(const File& file, Protection protection, Sharing sharing);

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] Sharing sharing() const { return sharing_; }

  // Faults every page in. Cheaper than leaving it to cudaHostRegister, which uses one thread.
  void populate(ThreadTeam& team, int threads) const;

  // The share of the range that is on transparent huge pages.
  [[nodiscard]] double huge_share() const;
  // The share that is in RAM; for a file, in the page cache.
  [[nodiscard]] double resident_share() const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const noexcept;
  };

  std::unique_ptr<std::byte, Unmap> reserved_;
  Bytes bytes_;
  PageSize pages_ = PageSize::kSmall;
  Protection protection_;
  Sharing sharing_;
};

}  // namespace cumem
