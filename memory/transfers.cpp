#include "memory/transfers.h"

#include "memory/driver_copy.h"
#include "memory/mapping.h"
#include "memory/ring_tuning.h"

namespace cumem {

double Transfers::driver_seconds(std::size_t bytes, std::size_t calls) {
  constexpr double kBytesASecond = 8e9;
  constexpr double kSecondsACall = 3e-6;
  return static_cast<double>(bytes) / kBytesASecond + static_cast<double>(calls) * kSecondsACall;
}

void Transfers::to_device(std::byte* device, ConstBytes host) {
  const Block whole{device, host.data(), host.size()};
  const auto ring = context_.rings.take(stream_, driver_seconds(host.size(), 1));
  if (!ring) return copy_by_driver({&whole, 1}, cudaMemcpyHostToDevice, stream_);
  if (pageable_is_in_stream_order()) wait_for_writers_of({&whole, 1}, stream_);
  const auto fill = [&](std::byte* staged, Chunk piece) {
    copy_with(stores_to_fill(piece, host.size(), shape_.threads), staged, &host[piece.offset],
              piece.bytes);
  };
  run(*ring, cudaMemcpyHostToDevice,
      {host.size(), fill, copy_to(device), division_to_fill(host.size(), shape_.threads)});
}

void Transfers::to_host(Bytes host, const std::byte* device) {
  constexpr std::size_t kBytesWorthPopulating = 16 * kMiB;
  const Block whole{host.data(), device, host.size()};
  const auto ring = context_.rings.take(stream_, driver_seconds(host.size(), 1));
  if (!ring) return copy_by_driver({&whole, 1}, cudaMemcpyDeviceToHost, stream_);
  const auto drain = [&](const std::byte* staged, Chunk piece) {
    copy_with(stores_to_drain(host.size()), &host[piece.offset], staged, piece.bytes);
  };
  RingPass pass{host.size(), drain, copy_from(device),
                division_to_drain(host.size(), shape_.threads)};
  if (host.size() >= kBytesWorthPopulating && !is_resident(&host[host.size() / 2])) {
    pass.prepare_target = [&] { populate(host); };
    pass.division.bytes_a_helper = 0;  // They start a whole ring behind.
  }
  run(*ring, cudaMemcpyDeviceToHost, pass);
}

// Left to the copy, neighbouring threads would each clear the same huge page, or contend for the
// same page table.
void Transfers::populate(Bytes untouched) const {
  ask_for_huge_pages(untouched);
  constexpr std::size_t kPieceBytes = 2 * kMiB;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(untouched.data()) % kPieceBytes;
  team_.for_each_piece(
      lead + untouched.size(), kPieceBytes, shape_.threads,
      [&](std::size_t offset, std::size_t bytes) {
        const std::size_t first = std::max(offset, lead);
        populate_for_writing(untouched.subspan(first - lead, offset + bytes - first));
      });
}

void Transfers::run(StagingRing& ring, cudaMemcpyKind kind, const RingPass& pass) {
  threads_ = std::max(threads_, pass.division.threads_for(pass.bytes));
  ring.run(pass, kind, stream_);
}

RingPass::Step Transfers::copy_to(std::byte* device) const {
  return [device, this](const std::byte* staged, Chunk chunk) {
    CUMEM_CUDA(cudaMemcpyAsync, device + chunk.offset, staged, chunk.bytes, cudaMemcpyDefault,
               stream_);
  };
}

RingPass::Step Transfers::copy_from(const std::byte* device) const {
  return [device, this](std::byte* staged, Chunk chunk) {
    CUMEM_CUDA(cudaMemcpyAsync, staged, device + chunk.offset, chunk.bytes, cudaMemcpyDefault,
               stream_);
  };
}

}  // namespace cumem
