#include "memory/ring_schedule.h"

#include <algorithm>
#include <utility>

#include "memory/backoff.h"

namespace cumem {
namespace {

// The caller leaves a longer piece to the helpers, or the GPU would wait for it.
constexpr std::size_t kLargestQuickPiece = 256 * kKiB;
constexpr int kFewThreads = 3;
// To the host, so many wake while the first chunk is on its way.
constexpr int kEarlyHelpers = 7;

}  // namespace

class RingSchedule::Run {
 public:
  Run(RingSchedule& ring, const RingPass& pass)
      : ring_(ring),
        pass_(pass),
        // Not the ring's start, even when it is idle: the GPU is slow to write what the cores' own
        // caches still hold from the pass before.
        start_(ring.idle() ? ring.retired_ : ring.fenced_.back()),
        job_(ring.team_, pass.bytes,
             {piece_bytes_, pass.division.threads, pass.division.bytes_a_helper}, copy_piece_) {}

  void to_device() {
    // A pass that fits needs no room back, and each fence costs the GPU time.
    const bool fits = pass_.bytes <= room();
    const std::size_t smallest = std::clamp(pass_.bytes / 4, 128 * kKiB, 256 * kKiB);
    while (enqueued_ < pass_.bytes) {
      job_.open(room());
      const std::size_t filled = job_.done_bytes() - enqueued_;
      if (filled >= next_chunk(smallest, enqueued_ / 4)) {
        enqueue(std::min(filled, largest_chunk_));
        if (!fits || enqueued_ == pass_.bytes) fence();
      } else {
        copy_or_wait();
        if (room() < pass_.bytes) ring_.retire();
      }
    }
  }

  void to_host() {
    const std::size_t smallest = std::max(512 * kKiB, pass_.bytes / 32);
    bool prepared = !pass_.prepare_target;
    for (std::size_t drained = 0; drained < pass_.bytes; drained = job_.done_bytes()) {
      const std::size_t chunk = next_chunk(smallest, enqueued_ / 2);
      if (chunk > 0 && enqueued_ + chunk <= std::min(room(), drained + capacity_)) {
        enqueue(chunk);
        fence();
        if (enqueued_ == chunk && prepared) job_.call_helpers_early(kEarlyHelpers);
      } else if (!std::exchange(prepared, true)) {
        pass_.prepare_target();
      } else {
        ring_.retire();
        if (ring_.retired_ > start_) job_.open(ring_.retired_ - start_);
        copy_or_wait();
      }
    }
  }

 private:
  // How far into the pass the ring is free of what the GPU still uses.
  [[nodiscard]] std::size_t room() const { return capacity_ + ring_.retired_ - start_; }

  // Nothing overlaps the first chunk and the last, so those are small. The rest are large, because
  // each costs a call.
  [[nodiscard]] std::size_t next_chunk(std::size_t smallest, std::size_t grown) const {
    const std::size_t left = pass_.bytes - enqueued_;
    const std::size_t wanted = std::max(smallest, std::min(grown, left / 2));
    return std::min({round_up(wanted, piece_bytes_), largest_chunk_, left});
  }

  void take_step(const RingPass::Step& step, Chunk part) const {
    const std::size_t place = (start_ + part.offset) % capacity_;
    const std::size_t before_wrap = std::min(part.bytes, capacity_ - place);
    step(&ring_.memory_[place], {part.offset, before_wrap});
    if (before_wrap == part.bytes) return;
    step(ring_.memory_.data(), {part.offset + before_wrap, part.bytes - before_wrap});
  }

  void enqueue(std::size_t bytes) {
    take_step(pass_.enqueue, {enqueued_, bytes});
    enqueued_ += bytes;
    waiting_ = {};
  }

  void fence() {
    ring_.fences_.push();
    // The next pass starts on a disk block, as O_DIRECT needs.
    ring_.fenced_.push_back(round_up(start_ + enqueued_, kDiskBlockBytes));
  }

  void copy_or_wait() {
    job_.call_helpers();
    const bool copies = piece_bytes_ <= kLargestQuickPiece ||
                        pass_.division.threads <= kFewThreads || !job_.has_helpers();
    if (copies && job_.do_piece()) {
      waiting_ = {};
    } else {
      waiting_.wait();
    }
  }

  RingSchedule& ring_;
  const RingPass& pass_;
  const std::size_t start_;
  const std::size_t capacity_ = ring_.memory_.size();
  const std::size_t piece_bytes_ =
      std::min(pass_.division.piece_bytes, capacity_ / RingShape::kChunks);
  const std::size_t largest_chunk_ = capacity_ / RingShape::kChunks / piece_bytes_ * piece_bytes_;
  const ThreadTeam::PieceTask copy_piece_ = [this](std::size_t offset, std::size_t bytes) {
    take_step(pass_.copy, {offset, bytes});
  };
  std::size_t enqueued_ = 0;
  Backoff waiting_;
  // Last, so that the helpers have finished before anything else is destroyed.
  ThreadTeam::Job job_;
};

void RingSchedule::to_device(const RingPass& pass) { Run(*this, pass).to_device(); }

void RingSchedule::to_host(const RingPass& pass) { Run(*this, pass).to_host(); }

bool RingSchedule::idle() {
  retire();
  return fenced_.empty();
}

void RingSchedule::retire() {
  for (; !fenced_.empty() && fences_.pop(); fenced_.pop_front()) retired_ = fenced_.front();
}

}  // namespace cumem
