#include "memory/mapping.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <vector>

#include "memory/errors.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

// MADV_POPULATE_READ and MADV_POPULATE_WRITE (Linux 5.14), which older C libraries do not name.
constexpr int kPopulateRead = 22;
constexpr int kPopulateWrite = 23;

std::uintptr_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// To the whole pages within `memory`.
void advise(Bytes memory, PageSize pages, int advice) {
  const std::size_t page = page_bytes(pages);
  const std::size_t before = -address_of(memory.data()) % page;
  if (memory.size() < before + page) return;
  madvise(memory.data() + before, (memory.size() - before) / page * page, advice);
}

}  // namespace

std::size_t page_bytes(PageSize size) {
  static const auto small = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // A huge page is what one page of 8-byte entries maps: 2 MiB beside 4 KiB, 512 MiB beside 64 KiB.
  static const auto huge =
      static_cast<std::size_t>(read_number("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
                                   .value_or(small / 8 * small));
  return size == PageSize::kHuge ? huge : small;
}

PageSize pages_for_pinning() {
  return page_bytes(PageSize::kHuge) <= 2 * kMiB ? PageSize::kHuge : PageSize::kSmall;
}

void write_each_page(Bytes memory) {
  volatile std::byte* data = memory.data();
  const std::size_t step = page_bytes();
  for (std::size_t i = 0; i < memory.size(); i += step) data[i] = std::byte{1};
  data[memory.size() - 1] = std::byte{1};
}

void read_each_page(ConstBytes memory) {
  const volatile std::byte* data = memory.data();
  const std::size_t step = page_bytes();
  for (std::size_t i = 0; i < memory.size(); i += step) {
    [[maybe_unused]] const std::byte loaded = data[i];
  }
}

bool is_resident(const std::byte* address) {
  unsigned char state = 1;
  mincore(const_cast<std::byte*>(address) - address_of(address) % page_bytes(), 1, &state);
  return (state & 1U) != 0;
}

void ask_for_huge_pages(Bytes memory) { advise(memory, pages_for_pinning(), MADV_HUGEPAGE); }

void populate_for_writing(Bytes memory) { advise(memory, PageSize::kSmall, kPopulateWrite); }

void Mapping::Unmap::operator()(std::byte* start) const noexcept { munmap(start, bytes); }

Mapping::Mapping(std::size_t bytes, int protection, int flags, int descriptor)
    : reserved_(nullptr, Unmap{bytes}),
      protection_((protection & PROT_WRITE) != 0 ? Protection::kWritable : Protection::kReadOnly),
      sharing_((flags & MAP_SHARED) != 0 ? Sharing::kShared : Sharing::kPrivate) {
  void* start = mmap(nullptr, bytes, protection, flags, descriptor, 0);
  check_os(start != MAP_FAILED, "mmap");
  reserved_.reset(static_cast<std::byte*>(start));
  bytes_ = {reserved_.get(), bytes};
}

Mapping Mapping::anonymous(std::size_t bytes, PageSize pages) {
  // The inaccessible margins give the alignment, and keep the kernel from merging this range with
  // a neighbour, whose huge pages huge_share() would then count.
  const std::size_t page = page_bytes(pages);
  const std::size_t usable = round_up(bytes, page);
  Mapping mapping(usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
  std::byte* start = mapping.reserved_.get() + page - address_of(mapping.reserved_.get()) % page;
  check_os(mprotect(start, usable, PROT_READ | PROT_WRITE) == 0, "mprotect");
  // A kernel without huge pages refuses both, and huge_share() then tells the truth.
  madvise(start, usable, pages == PageSize::kHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  mapping.bytes_ = {start, bytes};
  mapping.pages_ = pages;
  mapping.protection_ = Protection::kWritable;
  return mapping;
}

// A fork would copy every pinned page. Before Linux 5.9, and in WSL, it would do worse: the
// parent's next write would get a new page, while the GPU keeps the old one.
Mapping Mapping::to_pin(std::size_t bytes, PageSize pages) {
  Mapping mapping = anonymous(bytes, pages);
  check_os(madvise(mapping.bytes_.data(), round_up(bytes, page_bytes(pages)), MADV_DONTFORK) == 0,
           "madvise(MADV_DONTFORK)");
  return mapping;
}

Mapping Mapping::of_file(const File& file, Protection protection, Sharing sharing) {
  return {file.size(), PROT_READ | (protection == Protection::kWritable ? PROT_WRITE : 0),
          sharing == Sharing::kShared ? MAP_SHARED : MAP_PRIVATE, file.descriptor()};
}

void Mapping::populate(ThreadTeam& team, int threads) const {
  const bool writable = protection_ == Protection::kWritable;
  const auto populate_piece = [&](std::size_t offset, std::size_t count) {
    const Bytes piece = bytes_.subspan(offset, count);
    if (CUMEM_CALL(madvise, piece.data(), count, writable ? kPopulateWrite : kPopulateRead) == 0)
      return;
    check_os(errno == EINVAL, "madvise(MADV_POPULATE)");
    // An older kernel: touch each page and keep what it holds.
    volatile std::byte* data = piece.data();
    for (std::size_t i = 0; i < count; i += page_bytes()) {
      const std::byte held = data[i];
      if (writable) data[i] = held;
    }
  };
  team.for_each_piece(bytes_.size(), std::max(2 * kMiB, page_bytes(pages_)), threads,
                      populate_piece);
}

double Mapping::huge_share() const {
  const std::uintptr_t first = address_of(bytes_.data());
  std::ifstream smaps("/proc/self/smaps");
  bool inside = false;
  std::size_t huge = 0;
  for (std::string line; std::getline(smaps, line);) {
    const std::string word = line.substr(0, line.find(' '));
    if (!word.ends_with(':')) {
      const std::uintptr_t start = std::stoull(word, nullptr, 16);
      inside = start >= first && start < first + bytes_.size();
    } else if (inside && word == "AnonHugePages:") {
      huge += std::stoull(line.substr(word.size())) * kKiB;
    }
  }
  return std::min(1.0, static_cast<double>(huge) / static_cast<double>(bytes_.size()));
}

double Mapping::resident_share() const {
  std::vector<unsigned char> pages(divide_up(bytes_.size(), page_bytes()));
  check_os(mincore(bytes_.data(), bytes_.size(), pages.data()) == 0, "mincore");
  const auto resident = std::ranges::count_if(pages, [](unsigned char page) { return page & 1U; });
  return static_cast<double>(resident) / static_cast<double>(pages.size());
}

}  // namespace cumem
