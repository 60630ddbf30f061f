#include "memory/copier_lane.h"

#include "memory/allocation.h"
#include "memory/file_ranges.h"

namespace cumem {
namespace {

// Linux lets one thread at a time write a file through the page cache.
constexpr int kThreadsForCachedWrites = 2;
// Well under the usual limit of 1,024 for a process.
constexpr std::size_t kMostOpenFiles = 64;

// A disk does best with the whole ring in flight, in large requests.
std::size_t disk_piece_bytes(const RingShape& shape, std::size_t bytes) {
  const std::size_t chunk_bytes = shape.fitted_to(bytes).chunk_bytes;
  return std::max(kDiskBlockBytes, chunk_bytes / 2 / kDiskBlockBytes * kDiskBlockBytes);
}

// Linux copies with ordinary stores, so streaming ones take a detour through the thread's own
// cache.
void read_streaming(const RangeReader& reader, std::byte* pinned, Chunk piece) {
  constexpr std::size_t kDetourBytes = 128 * kKiB;
  thread_local const HeapMemory detour = allocate_heap(kDetourBytes);
  for (std::size_t done = 0; done < piece.bytes; done += kDetourBytes) {
    const std::size_t bytes = std::min(kDetourBytes, piece.bytes - done);
    reader.read(detour.get(), {piece.offset + done, bytes});
    cold_copy(pinned + done, detour.get(), bytes, Stores::kStreaming);
  }
}

EndToEnd layout_of(const std::vector<Block>& blocks) {
  EndToEnd layout;
  for (const Block& block : blocks) layout.add(block.bytes);
  return layout;
}

std::byte* target_of(const std::vector<Block>& blocks, const EndToEnd::Part& part) {
  return static_cast<std::byte*>(blocks[part.item].target) + part.in_item;
}

const std::byte* source_of(const std::vector<Block>& blocks, const EndToEnd::Part& part) {
  return static_cast<const std::byte*>(blocks[part.item].source) + part.in_item;
}

void append_joining_neighbours(std::vector<Block>& blocks, const Block& next) {
  const auto follows = [&](const void* before, const void* after) {
    return static_cast<const std::byte*>(before) + blocks.back().bytes == after;
  };
  if (!blocks.empty() && follows(blocks.back().target, next.target) &&
      follows(blocks.back().source, next.source)) {
    blocks.back().bytes += next.bytes;
  } else {
    blocks.push_back(next);
  }
}

}  // namespace

StagingRing& CopierLane::ring() { return ring_ ? *ring_ : ring_.emplace(shape_, 1, team_); }

BlockLauncher& CopierLane::launcher() { return launcher_ ? *launcher_ : launcher_.emplace(); }

bool CopierLane::idle() const {
  return (!ring_ || ring_->idle()) && (!launcher_ || launcher_->idle());
}

CopierState CopierLane::state() const {
  CopierState state = latest_;
  state.pinned_bytes =
      (ring_ ? ring_->pinned_bytes() : 0) + (launcher_ ? BlockLauncher::kPinnedBytes : 0);
  return state;
}

void CopierLane::run(Work work, const StagingRing::Pass& pass) {
  RingTuner& tuner = tuners_.try_emplace(work, shape_).first->second;
  ring().run(pass, tuner);
  if (pass.bytes < kDiskBlockBytes) return;  // Such as the odd end of a direct write.
  latest_.threads =
      std::min(tuner.threads(), pass.most_threads == 0 ? shape_.threads : pass.most_threads);
  latest_.chunk_bytes = tuner.chunk_bytes();
}

void CopierLane::to_device(std::byte* device, ConstBytes host, cudaStream_t stream) {
  run(Work::kCopyIn, {.bytes = host.size(),
                      .inbound = {StagingRing::from_memory(host)},
                      .stages = {StagingRing::copy_to(device, stream)}});
}

void CopierLane::to_host(Bytes host, const std::byte* device, cudaStream_t stream) {
  run(Work::kCopyOut, {.bytes = host.size(),
                       .stages = {StagingRing::copy_from(device, stream)},
                       .outbound = StagingRing::into_memory(host)});
}

void CopierLane::copy_pinned(const std::vector<Block>& blocks, cudaStream_t stream) {
  launcher().enqueue(blocks, stream);
}

void CopierLane::pack_to_device(const std::vector<Block>& blocks, cudaStream_t stream) {
  const EndToEnd layout = layout_of(blocks);
  const auto pack = [&](std::byte* pinned, Chunk piece, Stores stores) {
    layout.for_each_part(piece, [&](const EndToEnd::Part& part) {
      copy_piece(pinned + part.in_range, source_of(blocks, part), part.bytes, layout.bytes(),
                 stores);
    });
  };
  const auto send = [&](const StagingRing::Slot& slot) {
    std::vector<Block> runs;
    layout.for_each_part(slot.chunk, [&](const EndToEnd::Part& part) {
      append_joining_neighbours(runs,
                                {target_of(blocks, part), slot.pinned + part.in_range, part.bytes});
    });
    move_runs(runs, stream);
  };
  run(Work::kPack, {.bytes = layout.bytes(), .inbound = {pack}, .stages = {{stream, send}}});
}

void CopierLane::unpack_to_host(const std::vector<Block>& blocks, cudaStream_t stream) {
  const EndToEnd layout = layout_of(blocks);
  const auto fetch = [&](const StagingRing::Slot& slot) {
    std::vector<Block> runs;
    layout.for_each_part(slot.chunk, [&](const EndToEnd::Part& part) {
      append_joining_neighbours(runs,
                                {slot.pinned + part.in_range, source_of(blocks, part), part.bytes});
    });
    move_runs(runs, stream);
  };
  const auto unpack = [&](const std::byte* pinned, Chunk piece, Stores stores) {
    layout.for_each_part(piece, [&](const EndToEnd::Part& part) {
      copy_piece(target_of(blocks, part), pinned + part.in_range, part.bytes, layout.bytes(),
                 stores);
    });
  };
  run(Work::kUnpack, {.bytes = layout.bytes(), .stages = {{stream, fetch}}, .outbound = unpack});
}

void CopierLane::move_runs(const std::vector<Block>& runs, cudaStream_t stream) {
  if (runs.size() > 1 && ring().has_one_address()) return launcher().enqueue(runs, stream);
  for (const Block& one : runs) {
    CUMEM_CUDA(cudaMemcpyAsync, one.target, one.source, one.bytes, cudaMemcpyDefault, stream);
  }
}

void CopierLane::load(std::byte* device, std::span<const FileRange> ranges, cudaStream_t stream,
                      PageCache cache) {
  while (!ranges.empty()) {
    const std::size_t count = std::min(ranges.size(), kMostOpenFiles);
    const RangeReader reader(ranges.first(count), cache);
    const bool direct = cache == PageCache::kBypass;
    const auto read = [&](std::byte* pinned, Chunk piece, Stores stores) {
      if (!direct && stores == Stores::kStreaming) return read_streaming(reader, pinned, piece);
      reader.read(pinned, piece);
    };
    run(direct ? Work::kReadDirect : Work::kRead,
        {.bytes = reader.bytes(),
         .inbound = {read},
         .stages = {StagingRing::copy_to(device, stream)},
         .piece_bytes = direct ? disk_piece_bytes(shape_, reader.bytes()) : 0});
    device += reader.bytes();
    ranges = ranges.subspan(count);
  }
}

void CopierLane::store(const std::filesystem::path& file, Chunk range, const std::byte* device,
                       cudaStream_t stream, PageCache cache) {
  LengthGuard guard(file, range);
  for (const WriteSpan& span : plan_writes(range, cache)) {
    File target = open_for_writing(file, span);
    const auto write = [&](const std::byte* pinned, Chunk piece, Stores) {
      target.write({pinned, piece.bytes}, span.range.offset + piece.offset);
    };
    const bool direct = span.cache == PageCache::kBypass;
    run(direct ? Work::kWriteDirect : Work::kWrite,
        {.bytes = span.range.bytes,
         .stages = {StagingRing::copy_from(device + (span.range.offset - range.offset), stream)},
         .outbound = write,
         .piece_bytes = disk_piece_bytes(shape_, span.range.bytes),
         .most_threads = direct ? 0 : kThreadsForCachedWrites});
    target.close();
  }
  guard.keep_new_length();
}

}  // namespace cumem
