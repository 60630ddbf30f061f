#include "memory/ring_schedule.h"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "memory/backoff.h"

namespace cumem {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kCacheLine = 64;
// With this many helpers the caller only submits, where a copy would delay that by more than the
// queue hides: in a short pass, or with large pieces.
constexpr int kEnoughHelpers = 3;
constexpr std::size_t kLargestQuickPiece = 256 * kKiB;
// The link is slow to read what is still in a core's own cache, so the filling must get well ahead
// of it. Threads that only keep pace never do.
constexpr std::size_t kHeadStartBytes = 32 * kMiB;

// A slot's present chunk. The caller writes it before it opens that range to the other threads.
struct alignas(kCacheLine) OpenSlot {
  std::atomic<std::size_t> offset{0};
  std::atomic<std::size_t> end{0};

  [[nodiscard]] Chunk chunk() const { return {offset, end - offset}; }
};

// What all threads have copied, and in what time.
struct alignas(kCacheLine) CopyingTotals {
  std::atomic<std::size_t> bytes{0};
  std::atomic<Clock::rep> ticks{0};
};

// Filling or draining. Threads claim pieces in order, as far as the caller has opened the range.
class CopyStage {
 public:
  CopyStage(const RingSteps::CopyPiece& copy, std::size_t piece_bytes,
            const std::vector<OpenSlot>& slots)
      : copy_(copy),
        piece_bytes_(piece_bytes),
        slots_(slots),
        copied_(slots.size()),
        stores_(slots.size()) {}

  [[nodiscard]] bool is_used() const { return static_cast<bool>(copy_); }

  void open(int slot, Stores stores) {
    if (!copy_) return;
    stores_[slot] = stores;
    copied_[slot] = 0;
    open_.store(slots_[slot].end, std::memory_order_release);
  }

  [[nodiscard]] bool complete(int slot) const {
    return !copy_ || copied_[slot].load(std::memory_order_acquire) == slots_[slot].chunk().bytes;
  }

  [[nodiscard]] bool all_claimed(std::size_t bytes) const { return !copy_ || next_ >= bytes; }

  bool copy_one_piece(CopyingTotals& totals) {
    std::size_t offset = next_.load(std::memory_order_relaxed);
    do {
      if (offset >= open_.load(std::memory_order_acquire)) return false;
    } while (!next_.compare_exchange_weak(offset, offset + piece_bytes_));
    const int slot = slot_holding(offset);
    const Chunk chunk = slots_[slot].chunk();
    const Chunk piece{offset, std::min(piece_bytes_, chunk.end() - offset)};
    const Clock::time_point start = Clock::now();
    copy_({slot, chunk}, piece, stores_[slot]);
    totals.ticks += (Clock::now() - start).count();
    totals.bytes += piece.bytes;
    copied_[slot].fetch_add(piece.bytes, std::memory_order_release);
    return true;
  }

 private:
  // Another slot may be changing to a later chunk. Its offset is written first and read last, so it
  // never seems to hold an offset that it does not.
  [[nodiscard]] int slot_holding(std::size_t offset) const {
    const auto holds = [offset](const OpenSlot& slot) {
      return offset < slot.end && slot.offset <= offset;
    };
    return static_cast<int>(std::ranges::find_if(slots_, holds) - slots_.begin());
  }

  const RingSteps::CopyPiece& copy_;
  std::size_t piece_bytes_;
  const std::vector<OpenSlot>& slots_;
  std::vector<std::atomic<std::size_t>> copied_;
  std::vector<Stores> stores_;
  alignas(kCacheLine) std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> open_{0};
};

double in_seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

// Measures one stretch after another.
class StretchMeter {
 public:
  // The link was busy from `since` until now.
  void chunk_moved(std::size_t bytes, Clock::time_point since) {
    moved_ += bytes;
    link_time_ += Clock::now() - since;
  }

  [[nodiscard]] bool is_full() const { return moved_ >= kStretchBytes && copying.bytes > 0; }

  // Each byte is copied in so many `stages`.
  [[nodiscard]] StretchRates rates(int stages) const {
    const auto moved = static_cast<double>(moved_);
    return {.overall = moved / in_seconds(Clock::now() - start_),
            .link = moved / in_seconds(link_time_),
            .thread = static_cast<double>(copying.bytes) / stages /
                      in_seconds(Clock::duration(copying.ticks))};
  }

  void restart() {
    start_ = Clock::now();
    link_time_ = {};
    moved_ = 0;
    copying.bytes = 0;
    copying.ticks = 0;
  }

  CopyingTotals copying;

 private:
  Clock::time_point start_ = Clock::now();
  Clock::duration link_time_{};
  std::size_t moved_ = 0;
};

class RingRun {
 public:
  RingRun(const RingShape& shape, std::size_t bytes, const RingSteps& steps, ThreadTeam& team,
          RingTuner& tuner)
      : shape_(shape),
        bytes_(bytes),
        steps_(steps),
        tuner_(tuner),
        slots_(shape.slots),
        fill_(steps.fill, shape.piece_bytes, slots_),
        drain_(steps.drain, shape.piece_bytes, slots_),
        job_(team, [this] { return help(); }) {}

  void lead() {
    call_helpers();
    while (!is_over()) {
      if (!work()) wait_for_work();
    }
    job_.finish();
  }

 private:
  [[nodiscard]] bool is_over() const {
    const bool all_done = (drain_.is_used() ? retired_ : submitted_) == opened_;
    return abandoned_ || (planned_bytes_ == bytes_ && all_done);
  }

  [[nodiscard]] bool lacks_helpers() const { return job_.helpers() < kEnoughHelpers; }

  // Whether the threads that the tuner can spare are at work too.
  [[nodiscard]] bool takes_head_start() const {
    return fill_.is_used() && submitted_bytes_ < kHeadStartBytes &&
           tuner_.threads() < shape_.threads;
  }

  bool work() {
    // A large piece is not worth taking from a helper that is about to wake.
    const bool copies = shape_.piece_bytes > kLargestQuickPiece
                            ? shape_.threads <= kEnoughHelpers
                            : (bytes_ > kStretchBytes && !takes_head_start()) || lacks_helpers();
    return advance() || (copies && copy_one_piece());
  }

  void wait_for_work() {
    const Backoff backoff;
    while (!backoff.is_long()) {
      if (work() || abandoned_) return;
      spin();
    }
    // Behind a long kernel or a slow disk; or the helpers serve another caller.
    const bool waits_for_gpu = finished_ < submitted_ || opened_ < slots_.size();
    while (!advance() && !(lacks_helpers() && copy_one_piece()) && !abandoned_) backoff.wait();
    if (waits_for_gpu) meter_.restart();
  }

  void call_helpers() {
    const int tuned = std::min(shape_.threads, tuner_.threads());
    job_.want_helpers((takes_head_start() ? shape_.threads : tuned) - 1);
  }

  // Helpers leave after a long wait, and are called again whenever there is more to copy.
  bool help() {
    try {
      for (const Backoff backoff; !copy_one_piece(); spin()) {
        const bool all_claimed = fill_.all_claimed(bytes_) && drain_.all_claimed(bytes_);
        if (all_claimed || abandoned_ || backoff.is_long()) return false;
      }
      return true;
    } catch (...) {
      abandoned_ = true;  // Or the caller would wait for this piece for ever.
      throw;
    }
  }

  // Draining comes first, since it frees a slot.
  bool copy_one_piece() {
    return drain_.copy_one_piece(meter_.copying) || fill_.copy_one_piece(meter_.copying);
  }

  [[nodiscard]] int slot_of(std::size_t chunk) const {
    return static_cast<int>(chunk % slots_.size());
  }

  bool advance() {
    if (submitted_ < opened_ && fill_.complete(slot_of(submitted_))) {
      submit();
    } else if (retired_ < finished_ && drain_.complete(slot_of(retired_))) {
      ++retired_;
    } else if (can_open()) {
      open();
    } else if (finished_ < submitted_ && steps_.finished(slot_of(finished_))) {
      finish();
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] bool can_open() const {
    if (planned_bytes_ == bytes_) return false;
    return opened_ < slots_.size() ? steps_.finished(slot_of(opened_))
                                   : opened_ < retired_ + slots_.size();
  }

  void open() {
    const std::size_t largest =
        std::min(shape_.chunk_bytes, round_up(tuner_.chunk_bytes(), shape_.piece_bytes));
    const Chunk chunk = chunk_at(planned_bytes_, bytes_, shape_.piece_bytes, largest);
    const int slot = slot_of(opened_++);
    slots_[slot].offset = chunk.offset;
    slots_[slot].end = planned_bytes_ = chunk.end();
    fill_.open(slot, tuner_.filling_stores());
    if (fill_.is_used()) call_helpers();
  }

  void submit() {
    const int slot = slot_of(submitted_);
    steps_.submit({slot, slots_[slot].chunk()});
    submitted_bytes_ = slots_[slot].end;
    if (submitted_++ == finished_) link_busy_since_ = Clock::now();
  }

  void finish() {
    const int slot = slot_of(finished_++);
    drain_.open(slot, tuner_.draining_stores(fill_.is_used()));
    if (drain_.is_used()) call_helpers();
    meter_.chunk_moved(slots_[slot].chunk().bytes, link_busy_since_);
    link_busy_since_ = Clock::now();
    // The first turn of the ring is its start, with small chunks and threads that wake.
    if (finished_ == slots_.size()) meter_.restart();
    if (!meter_.is_full()) return;
    tuner_.observe(meter_.rates(fill_.is_used() && drain_.is_used() ? 2 : 1));
    meter_.restart();
  }

  const RingShape& shape_;
  const std::size_t bytes_;
  const RingSteps& steps_;
  RingTuner& tuner_;
  std::vector<OpenSlot> slots_;
  std::atomic<bool> abandoned_{false};
  CopyStage fill_;
  CopyStage drain_;
  StretchMeter meter_;
  // Only the caller touches these. The first four count chunks.
  std::size_t opened_ = 0;
  std::size_t submitted_ = 0;
  std::size_t finished_ = 0;
  std::size_t retired_ = 0;
  std::size_t planned_bytes_ = 0;
  std::size_t submitted_bytes_ = 0;
  Clock::time_point link_busy_since_;
  // Last, so that the helpers have left before anything else is destroyed.
  ThreadTeam::Job job_;
};

}  // namespace

void run_ring(const RingShape& shape, std::size_t bytes, const RingSteps& steps, ThreadTeam& team,
              RingTuner& tuner) {
  if (bytes == 0) return;
  const RingShape fitted = shape.fitted_to(bytes);
  RingRun(fitted, bytes, steps, team, tuner).lead();
}

}  // namespace cumem
