#include <limits>

#include "memory/allocation.h"
#include "memory/cold_copy.h"
#include "memory/file_ranges.h"
#include "memory/ring_tuning.h"
#include "memory/transfers.h"

namespace cumem {
namespace {

// Linux lets one thread at a time write a file through the page cache.
constexpr int kThreadsForCachedWrites = 2;
// Well under the usual limit of 1,024 for a process.
constexpr std::size_t kMostOpenFiles = 64;
// The driver cannot stand in for a ring here.
constexpr double kForEver = std::numeric_limits<double>::infinity();

// Linux copies with cached stores, so streaming ones take a detour through the thread's own cache.
void read_streaming(const RangeReader& reader, std::byte* staged, Chunk piece) {
  constexpr std::size_t kDetourBytes = 128 * kKiB;
  thread_local const HeapMemory detour = allocate_heap(kDetourBytes);
  for (std::size_t done = 0; done < piece.bytes; done += kDetourBytes) {
    const std::size_t bytes = std::min(kDetourBytes, piece.bytes - done);
    reader.read(detour.get(), {piece.offset + done, bytes});
    cold_copy(staged + done, detour.get(), bytes);
  }
}

}  // namespace

void Transfers::load(std::span<const DeviceRange> targets, std::vector<FileRange> ranges,
                     PageCache cache) {
  const auto ring = context_.rings.take(stream_, kForEver);
  const bool direct = cache == PageCache::kBypass;
  // The first item is read and goes nowhere. The targets follow it.
  EndToEnd layout;
  layout.add(direct && !ranges.empty() ? extend_to_block_start(ranges.front()) : 0);
  for (const DeviceRange& target : targets) layout.add(target.bytes);
  std::size_t done = 0;
  const auto scatter = [&](std::byte* staged, Chunk chunk) {
    layout.for_each_part({done + chunk.offset, chunk.bytes}, [&](const EndToEnd::Part& part) {
      if (part.item == 0) return;
      auto* target = static_cast<std::byte*>(targets[part.item - 1].start);
      copy_to(target)(staged + part.in_range, {part.in_item, part.bytes});
    });
  };
  for (std::span<const FileRange> left = ranges; !left.empty();) {
    const std::size_t count = std::min(left.size(), kMostOpenFiles);
    const RangeReader reader(left.first(count), cache);
    const std::size_t bytes = reader.bytes();
    const auto read = [&](std::byte* staged, Chunk piece) {
      if (direct || stores_to_fill(piece, bytes, shape_.threads) == Stores::kCached) {
        return reader.read(staged, piece);
      }
      read_streaming(reader, staged, piece);
    };
    run(*ring, cudaMemcpyHostToDevice,
        {bytes, read, scatter,
         direct ? division_for_disk(bytes, shape_.threads, shape_.chunk_bytes)
                : division_to_read_cache(bytes, shape_.threads)});
    done += bytes;
    left = left.subspan(count);
  }
}

void Transfers::store(const std::filesystem::path& file, Chunk range, const std::byte* device,
                      PageCache cache) {
  const auto ring = context_.rings.take(stream_, kForEver);
  LengthGuard guard(file, range);
  // All are opened first, so that a refusal of O_DIRECT or of the room leaves the data as it was.
  std::vector<std::pair<WriteSpan, File>> writes;
  for (const WriteSpan& span : plan_writes(range, cache))
    writes.emplace_back(span, open_for_writing(file, span));
  for (auto& opened : writes) {
    const WriteSpan& span = opened.first;
    File& target = opened.second;
    const auto write = [&](const std::byte* staged, Chunk piece) {
      target.write({staged, piece.bytes}, span.range.offset + piece.offset);
    };
    const int threads = span.cache == PageCache::kBypass
                            ? shape_.threads
                            : std::min(shape_.threads, kThreadsForCachedWrites);
    run(*ring, cudaMemcpyDeviceToHost,
        {span.range.bytes, write, copy_from(device + (span.range.offset - range.offset)),
         division_for_disk(span.range.bytes, threads, shape_.chunk_bytes)});
    target.close();
  }
  guard.keep_new_length();
}

}  // namespace cumem
