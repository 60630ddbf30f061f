#pragma once

#include <span>
#include <vector>

#include "cumem/copier.h"
#include "memory/end_to_end.h"
#include "memory/file.h"

// The file side of loading and storing. It knows nothing of the GPU.
namespace cumem {

// The same ranges, each with its length. Throws for one that its file does not have.
std::vector<FileRange> with_lengths(std::vector<FileRange> ranges);

// Lets a range, which has its length, start where its first block does, and returns the bytes that
// this adds. O_DIRECT then reads it without shifting what it has read.
std::size_t extend_to_block_start(FileRange& range);

// Open files whose ranges, which have their lengths, read as one array from any threads.
class RangeReader {
 public:
  RangeReader(std::span<const FileRange> ranges, PageCache cache);

  [[nodiscard]] std::size_t bytes() const { return layout_.bytes(); }
  void read(std::byte* target, Chunk piece) const;

 private:
  std::span<const FileRange> ranges_;
  PageCache cache_;
  std::vector<File> files_;
  EndToEnd layout_;
};

// A range of a file that is written in one way. With kBypass its source must be aligned too.
struct WriteSpan {
  Chunk range;
  PageCache cache;
};

// O_DIRECT takes the whole blocks of `range`, and what lies before and after goes through the
// cache.
std::vector<WriteSpan> plan_writes(Chunk range, PageCache cache);

// Cuts off what a write of `range` added to a file, unless told otherwise. After a failed write
// that would read as zeroes, and pass for data. What lies outside the range may be another
// writer's.
class LengthGuard {
 public:
  LengthGuard(std::filesystem::path file, Chunk range);
  LengthGuard(const LengthGuard&) = delete;
  LengthGuard& operator=(const LengthGuard&) = delete;
  ~LengthGuard();

  void keep_new_length() { file_.clear(); }

 private:
  std::filesystem::path file_;
  std::uintmax_t kept_length_;
  std::uintmax_t range_end_;
};

// Creates a regular file if there is none, and reserves the range's room.
File open_for_writing(const std::filesystem::path& file, const WriteSpan& span);

}  // namespace cumem
