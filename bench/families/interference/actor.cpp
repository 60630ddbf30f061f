#include "bench/families/interference/actor.h"

#include <algorithm>

#include "bench/platform/affinity.h"
#include "bench/platform/stopwatch.h"
#include "bench/strategies/kernel_copy.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {

Actor::Actor(Machine& machine) : machine_(machine) {
  if (!machine.has_gpu()) return;
  CUMEM_CUDA(cudaSetDevice, machine.gpu().info().ordinal);
  stream_.emplace();
}

// A thread that shared the watcher's CPU would stall it for a time slice, which no driver did.
void Actor::spare(int cpu) {
  std::vector<int> others = cpus_;
  std::erase(others, cpu);
  if (others.empty()) throw Unsupported("the neighbour needs a CPU of its own, and there is one");
  run_on(others);
  team_.emplace(std::min(machine_.populate_threads(), static_cast<int>(others.size())));
}

std::unique_ptr<Buffer> Actor::make(const MemoryKind& kind) {
  BufferSpec spec = spec_for(machine_, order_.bytes);
  spec.team = &*team_;
  spec.stream = stream_ ? &*stream_ : nullptr;
  return kind.make(spec);
}

void Actor::let_go() {
  target_.reset();
  registration_.reset();
  array_.reset();
  held_ = loaded_ = false;
}

void Actor::prepare(const ActOrder& order) {
  if (order.memory != order_.memory || order.bytes != order_.bytes) let_go();
  if (!team_ || order.spared_cpu != order_.spared_cpu) spare(order.spared_cpu);
  order_ = order;
  registration_.reset();
  if (!array_) array_ = make(memory_table()[order.memory]);

  if (order.act == Act::kPin) {
    if (std::exchange(held_, false)) array_->release();
  } else if (!std::exchange(held_, true)) {
    array_->acquire();
    static_cast<void>(array_->prove());
  }
  if (order.act == Act::kPin || order.act == Act::kFree) {
    loaded_ = false;
  } else {
    load();
  }
  if (order.act == Act::kCopy) prepare_target();
}

double Actor::act() {
  const Stopwatch watch;
  switch (order_.act) {
    case Act::kPin:
      array_->acquire();
      held_ = true;
      break;
    case Act::kFree:
      array_->release();
      held_ = false;
      break;
    case Act::kRegister:
      registration_.emplace(array_->host());
      break;
    case Act::kCopy:
      stream_->copy_to_device(target_->device(), array_->host().data(), order_.bytes);
      stream_->synchronize();
      break;
  }
  return watch.seconds();
}

void Actor::check(bool every_byte) {
  if (stream_) check_release();
  if (order_.act == Act::kFree) return;
  if (every_byte && order_.act != Act::kCopy) {
    // Zero-copy, as only a kernel can cross from one registration into the next.
    load();
    prepare_target();
    const std::byte* source = registration_ ? registration_->device_address() : array_->device();
    copy_by_kernel(target_->device(), source, order_.bytes, *stream_,
                   machine_.gpu().multiprocessors_for(kernels::Reach::kLink));
    stream_->synchronize();
  }
  if (every_byte) verify_contents(*target_, pattern(0));
  if (order_.act == Act::kPin) static_cast<void>(array_->prove());
}

void Actor::load() {
  if (!std::exchange(loaded_, true)) array_->load();
}

void Actor::prepare_target() {
  if (!target_) {
    target_ = make(memory_named("device"));
    target_->allocate();
  }
  stream_->fill(target_->device(), 0xFF, order_.bytes);
  stream_->synchronize();
}

}  // namespace cumem
