#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "memory/backoff.h"
#include "memory/errors.h"

namespace cumem {

// A few rings, or the like, made when they are first needed. One stays with its stream for as long
// as that has work in flight in it, so that no call queues behind another stream's kernel.
template <class Item>
class StreamPool {
  struct Entry {
    explicit Entry(std::unique_ptr<Item> made) : item(std::move(made)) {}

    std::unique_ptr<Item> item;
    std::atomic<bool> taken{false};
    unsigned long long stream_id = 0;
  };
  struct GiveBack {
    Entry* entry;
    void operator()(Item* /*item*/) const { entry->taken = false; }
  };

 public:
  using Lease = std::unique_ptr<Item, GiveBack>;

  StreamPool(std::size_t most, std::function<std::unique_ptr<Item>()> make)
      : most_(most), make_(std::move(make)) {}

  // Null if none came free within `seconds`.
  Lease take(cudaStream_t stream, double seconds) {
    unsigned long long stream_id = 0;
    CUMEM_CUDA(cudaStreamGetId, stream, &stream_id);
    for (const Backoff backoff;; Backoff::nap()) {
      const std::lock_guard lock(mutex_);
      if (Entry* entry = find(stream_id)) {
        entry->taken = true;
        entry->stream_id = stream_id;
        return {entry->item.get(), {entry}};
      }
      if (backoff.elapsed().count() >= seconds) return nullptr;
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  // No other thread may use the pool during these three.
  Item& add() {
    entries_.emplace_back(make_());
    ++size_;
    return *entries_.back().item;
  }
  void clear_when_idle() {
    for (const Backoff backoff; !entries_.empty(); entries_.pop_back()) {
      while (!entries_.back().item->idle()) backoff.wait();
    }
  }
  void abandon() {
    for (const Entry& entry : entries_) entry.item->abandon();
  }

 private:
  Entry* find(unsigned long long stream_id) {
    for (Entry& entry : entries_) {
      if (!entry.taken && entry.stream_id == stream_id) return &entry;
    }
    for (Entry& entry : entries_) {
      if (!entry.taken && entry.item->idle()) return &entry;
    }
    if (size_ == most_) return nullptr;
    add();
    return &entries_.back();
  }

  std::size_t most_;
  std::function<std::unique_ptr<Item>()> make_;
  std::mutex mutex_;
  std::list<Entry> entries_;
  std::atomic<std::size_t> size_{0};
};

}  // namespace cumem
