#include "memory/staging_ring.h"

#include <algorithm>
#include <cstring>

namespace cumem {
namespace {

constexpr std::size_t kColdBytes = 32 * kMiB;

Mapping populated(std::size_t bytes, ThreadTeam& team) {
  Mapping mapping = Mapping::to_pin(bytes, pages_for_pinning());
  mapping.populate(team, team.size());
  return mapping;
}

}  // namespace

void copy_piece(std::byte* target, const std::byte* source, std::size_t bytes,
                std::size_t array_bytes, Stores stores) {
  if (array_bytes >= kColdBytes) return cold_copy(target, source, bytes, stores);
  std::memcpy(target, source, bytes);
}

std::size_t StagingRing::pinned_bytes(const RingShape& shape, std::size_t arrays) {
  return round_up(shape.slots * arrays * shape.chunk_bytes, page_bytes(pages_for_pinning()));
}

StagingRing::StagingRing(const RingShape& shape, std::size_t arrays, ThreadTeam& team)
    : shape_(shape),
      arrays_(arrays),
      team_(team),
      memory_(populated(shape.slots * slot_bytes(), team)),
      registration_(memory_.bytes()) {
  for (int slot = 0; slot < shape.slots; ++slot) {
    slot_progress_.emplace_back(cudaEventDisableTiming);
  }
}

StagingRing::Slot StagingRing::slot_at(const SlotChunk& place) const {
  const int index = index_of(place.slot);
  return {.index = index,
          .chunk = place.chunk,
          .pinned = memory_.bytes().data() + index * slot_bytes(),
          .stride = round_up(place.chunk.bytes, 256)};
}

void StagingRing::fill(const Pass& pass, const SlotChunk& place, Chunk piece, Stores stores) const {
  const Slot slot = slot_at(place);
  std::byte* pinned = slot.pinned + (piece.offset - place.chunk.offset);
  for (const Fill& source : pass.inbound) {
    source(pinned, piece, stores);
    pinned += slot.stride;
  }
}

void StagingRing::drain(const Pass& pass, const SlotChunk& place, Chunk piece,
                        Stores stores) const {
  const Slot slot = slot_at(place);
  const std::byte* pinned = slot.pinned + pass.inbound.size() * slot.stride;
  pass.outbound(pinned + (piece.offset - place.chunk.offset), piece, stores);
}

void StagingRing::submit(const Pass& pass, const SlotChunk& place) {
  const Slot slot = slot_at(place);
  const Event& progress = slot_progress_[slot.index];
  last_submitted_ = slot.index;
  for (const Stage& stage : pass.stages) {
    if (&stage != pass.stages.data()) progress.hold_back(stage.stream);
    try {
      stage.enqueue(slot);
    } catch (...) {
      progress.record(stage.stream);  // Part of the stage may be in flight.
      throw;
    }
    progress.record(stage.stream);
  }
}

void StagingRing::run(const Pass& pass, RingTuner& tuner) {
  if (pass.inbound.size() + (pass.outbound ? 1 : 0) > arrays_) {
    throw std::invalid_argument("the pass has more arrays than the staging ring");
  }
  first_slot_ = (last_submitted_ + 1) % shape_.slots;
  RingSteps steps{
      .submit = [&](const SlotChunk& place) { submit(pass, place); },
      .finished = [this](int turn) { return slot_progress_[index_of(turn)].reached(); }};
  if (!pass.inbound.empty()) steps.fill = std::bind_front(&StagingRing::fill, this, std::ref(pass));
  if (pass.outbound) steps.drain = std::bind_front(&StagingRing::drain, this, std::ref(pass));
  RingShape shape = shape_;
  if (pass.piece_bytes != 0) shape.piece_bytes = pass.piece_bytes;
  if (pass.most_threads != 0) shape.threads = std::min(shape.threads, pass.most_threads);
  run_ring(shape, pass.bytes, steps, team_, tuner);
}

bool StagingRing::idle() const { return std::ranges::all_of(slot_progress_, &Event::reached); }

StagingRing::Fill StagingRing::from_memory(ConstBytes source) {
  return [source](std::byte* pinned, Chunk piece, Stores stores) {
    copy_piece(pinned, source.data() + piece.offset, piece.bytes, source.size(), stores);
  };
}

StagingRing::Drain StagingRing::into_memory(Bytes target) {
  return [target](const std::byte* pinned, Chunk piece, Stores stores) {
    copy_piece(target.data() + piece.offset, pinned, piece.bytes, target.size(), stores);
  };
}

StagingRing::Stage StagingRing::copy_to(std::byte* device, cudaStream_t stream) {
  return {stream, [=](const Slot& slot) {
            CUMEM_CUDA(cudaMemcpyAsync, device + slot.chunk.offset, slot.pinned, slot.chunk.bytes,
                       cudaMemcpyHostToDevice, stream);
          }};
}

StagingRing::Stage StagingRing::copy_from(const std::byte* device, cudaStream_t stream) {
  return {stream, [=](const Slot& slot) {
            CUMEM_CUDA(cudaMemcpyAsync, slot.pinned, device + slot.chunk.offset, slot.chunk.bytes,
                       cudaMemcpyDeviceToHost, stream);
          }};
}

}  // namespace cumem
