#include "memory/driver_copy.h"
#include "memory/end_to_end.h"
#include "memory/ring_tuning.h"
#include "memory/transfers.h"

namespace cumem {
namespace {

std::byte* at(const void* address, std::size_t offset) {
  return const_cast<std::byte*>(static_cast<const std::byte*>(address)) + offset;
}

// The blocks laid end to end, as they lie in a ring. Neighbours on the device join into one run.
struct PackedBlocks {
  PackedBlocks(std::span<const Block> blocks, cudaMemcpyKind kind) {
    on_host.reserve(blocks.size());
    const std::byte* run_end = nullptr;
    for (const Block& block : blocks) {
      on_host.add(block.bytes);
      if (block.bytes == 0) continue;
      std::byte* device = at(device_of(block, kind), 0);
      if (device != run_end) {
        run_starts.push_back(device);
        on_device.add(0);
      }
      on_device.lengthen_last(block.bytes);
      run_end = device + block.bytes;
    }
  }

  EndToEnd on_host;
  EndToEnd on_device;
  std::vector<std::byte*> run_starts;
};

}  // namespace

void Transfers::enqueue_blocks(std::span<const Block> blocks, cudaMemcpyKind kind, bool by_kernel) {
  const auto launcher =
      by_kernel ? context_.launchers.take(stream_, driver_seconds(0, blocks.size())) : nullptr;
  finishing_on_error(stream_, [&] {
    if (launcher) return launcher->enqueue(blocks, stream_);
    enqueue_copies(blocks, kind, stream_);
  });
}

void Transfers::stage_blocks(std::span<const Block> blocks, cudaMemcpyKind kind, bool by_kernel) {
  const bool h2d = kind == cudaMemcpyHostToDevice;
  const PackedBlocks packed(blocks, kind);
  const std::size_t bytes = packed.on_host.bytes();
  const auto ring = context_.rings.take(stream_, driver_seconds(bytes, blocks.size()));
  if (!ring) return copy_by_driver(blocks, kind, stream_);
  if (h2d) wait_for_writers_of(blocks, stream_);

  const auto copy = [&](std::byte* staged, Chunk piece) {
    const Stores stores =
        h2d ? stores_to_fill(piece, bytes, shape_.threads) : stores_to_drain(bytes);
    packed.on_host.for_each_part(piece, [&](const EndToEnd::Part& part) {
      std::byte* host = at(host_of(blocks[part.item], kind), part.in_item);
      std::byte* place = staged + part.in_range;
      copy_with(stores, h2d ? place : host, h2d ? host : place, part.bytes);
    });
  };
  const auto enqueue = [&](std::byte* staged, Chunk chunk) {
    std::vector<Block> runs;
    packed.on_device.for_each_part(chunk, [&](const EndToEnd::Part& part) {
      std::byte* device = packed.run_starts[part.item] + part.in_item;
      std::byte* place = staged + part.in_range;
      runs.push_back({h2d ? device : place, h2d ? place : device, part.bytes});
    });
    enqueue_blocks(runs, kind, by_kernel && runs.size() > 1);
  };
  run(*ring, kind,
      {bytes, copy, enqueue, (h2d ? division_to_fill : division_to_drain)(bytes, shape_.threads)});
}

}  // namespace cumem
