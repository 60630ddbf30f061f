#include "memory/file_ranges.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "memory/allocation.h"

namespace cumem {
namespace {

int flags_for(PageCache cache) { return cache == PageCache::kBypass ? O_DIRECT : 0; }

[[noreturn]] void refuse(const std::filesystem::path& file, const char* why, std::errc code) {
  throw std::filesystem::filesystem_error(why, file, std::make_error_code(code));
}

std::uintmax_t length_of(const std::filesystem::path& file) noexcept {
  std::error_code has_none;
  const std::uintmax_t length = std::filesystem::file_size(file, has_none);
  return has_none ? 0 : length;
}

void read_by_detour(const File& file, Bytes target, std::size_t offset) {
  if (target.empty()) return;
  const std::size_t lead_in = offset % kDiskBlockBytes;
  const std::size_t bytes = round_up(lead_in + target.size(), kDiskBlockBytes);
  const HeapMemory detour = allocate_heap(bytes, kDiskBlockBytes);
  file.read({detour.get(), bytes}, offset - lead_in, lead_in + target.size());
  std::memcpy(target.data(), detour.get() + lead_in, target.size());
}

// O_DIRECT reads whole blocks to a block's start. After a file of odd length the two are out of
// step, so the blocks land beside their place and are shifted; only the ends take a detour.
void read_direct(const File& file, Bytes target, std::size_t offset) {
  const auto to_next_block = [target](std::size_t at) {
    return std::min(round_up(at, kDiskBlockBytes) - at, target.size());
  };
  const std::size_t head = to_next_block(offset);
  const std::size_t landing = to_next_block(reinterpret_cast<std::uintptr_t>(target.data()));
  const std::size_t room = target.size() - std::max(head, landing);
  const std::size_t whole = room - room % kDiskBlockBytes;
  file.read(target.subspan(landing, whole), offset + head);
  if (landing != head) std::memmove(target.data() + head, target.data() + landing, whole);
  read_by_detour(file, target.first(head), offset);
  read_by_detour(file, target.subspan(head + whole), offset + head + whole);
}

}  // namespace

std::vector<FileRange> with_lengths(std::vector<FileRange> ranges) {
  for (FileRange& range : ranges) {
    // It refuses all but a regular file, such as a pipe, whose opening could wait for ever.
    const std::uintmax_t size = std::filesystem::file_size(range.file);
    const File file = File::open(range.file, O_RDONLY);
    if (std::byte first{}; size == 0 && pread(file.descriptor(), &first, 1, 0) != 0) {
      refuse(range.file, "the file does not state its length", std::errc::not_supported);
    }
    if (range.offset > size || range.bytes > size - range.offset) throw ShortFile(range.file);
    range.bytes = range.bytes.value_or(size - range.offset);
  }
  return ranges;
}

std::size_t extend_to_block_start(FileRange& range) {
  const std::size_t added = range.offset % kDiskBlockBytes;
  range.offset -= added;
  range.bytes = range.bytes.value() + added;
  return added;
}

RangeReader::RangeReader(std::span<const FileRange> ranges, PageCache cache)
    : ranges_(ranges), cache_(cache) {
  for (const FileRange& range : ranges) {
    files_.push_back(File::open(range.file, O_RDONLY | flags_for(cache)));
    layout_.add(range.bytes.value());
  }
}

void RangeReader::read(std::byte* target, Chunk piece) const {
  layout_.for_each_part(piece, [&](const EndToEnd::Part& part) {
    const Bytes place(target + part.in_range, part.bytes);
    const std::size_t offset = ranges_[part.item].offset + part.in_item;
    if (cache_ == PageCache::kBypass) return read_direct(files_[part.item], place, offset);
    files_[part.item].read(place, offset);
  });
}

std::vector<WriteSpan> plan_writes(Chunk range, PageCache cache) {
  const std::size_t first = round_up(range.offset, kDiskBlockBytes);
  const std::size_t last = range.end() - range.end() % kDiskBlockBytes;
  if (cache == PageCache::kUse || first >= last) return {{range, PageCache::kUse}};
  return {{{range.offset, first - range.offset}, PageCache::kUse},
          {{first, last - first}, PageCache::kBypass},
          {{last, range.end() - last}, PageCache::kUse}};
}

LengthGuard::LengthGuard(std::filesystem::path file, Chunk range)
    : file_(std::move(file)),
      kept_length_(std::max<std::uintmax_t>(length_of(file_), range.offset)),
      range_end_(range.end()) {}

LengthGuard::~LengthGuard() {
  if (file_.empty()) return;
  const std::uintmax_t length = length_of(file_);
  if (length > range_end_ || kept_length_ >= range_end_) return;
  // Even at the same length, this frees the blocks that a failed reservation left past the end.
  std::error_code stays_as_it_is;
  std::filesystem::resize_file(file_, std::min(length, kept_length_), stays_as_it_is);
}

File open_for_writing(const std::filesystem::path& file, const WriteSpan& span) {
  // Opening a pipe would wait for a reader.
  if (std::error_code absent; std::filesystem::is_fifo(file, absent)) {
    refuse(file, "a pipe has no offsets to write at", std::errc::invalid_seek);
  }
  File opened = File::open(file, O_WRONLY | O_CREAT | flags_for(span.cache));
  opened.reserve(span.range.offset, span.range.bytes);
  return opened;
}

}  // namespace cumem
