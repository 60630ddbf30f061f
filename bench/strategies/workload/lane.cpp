#include "bench/strategies/workload/lane.h"

#include <algorithm>
#include <cstring>

#include "bench/platform/cpu_caches.h"
#include "bench/platform/stopwatch.h"
#include "bench/strategies/pattern.h"

namespace cumem {

Lane::Lane(const LaneSpec& spec, unsigned seed) : spec_(spec), seed_(seed) {
  const MemoryKind& memory = strategy_.memory();
  if (workload_.threads > 1) own_team_.emplace(std::max(populate_threads_, spec.fill_threads()));
  const auto launch = [this](const Operands& operands, const Stream& on) {
    spec_.kernel.launch(operands, digest_.get(), on);
  };
  route_ = strategy_.route().make({.gpu = spec.machine.gpu(),
                                   .stream = stream_,
                                   .inputs = workload_.in_bytes > 0 ? 1U : 0U,
                                   .in_bytes = workload_.in_bytes,
                                   .out_bytes = workload_.out_bytes,
                                   .launch = launch,
                                   .copier = spec.copier,
                                   .pinned_output = memory.output_kind().pinned});
  route_->poison();
  stream_.fill(digest_.get(), 0, sizeof(std::uint64_t));
  stream_.synchronize();

  if (strategy_.loader == nullptr) in_ = make_array(memory, workload_.in_bytes);
  out_ = make_array(memory.output_kind(), workload_.out_bytes);
  if (in_.buffer) arrays_.inputs = {in_.buffer.get()};
  arrays_.output = out_.buffer.get();
  team().for_each_piece(in_.heap.size(), kMiB, team().size(),
                        [this](std::size_t offset, std::size_t bytes) {
                          write_pattern(seed_, in_.heap.subspan(offset, bytes), offset);
                        });
  flush_from_caches(in_.heap, team());
  std::ranges::fill(out_.heap, std::byte{0});
  if (!strategy_.renews()) acquire();
  if (strategy_.loader != nullptr && !workload_.new_buffers) {
    window_ = strategy_.loader->make_window(workload_.in_bytes);
  }
}

// After an error the GPU may still be using the host arrays.
Lane::~Lane() { cudaStreamSynchronize(stream_.get()); }

Lane::Array Lane::make_array(const MemoryKind& memory, std::size_t bytes) {
  Array array;
  if (bytes == 0) return array;
  if (workload_.source == Source::kPageable) {
    array.allocation = allocate_heap(bytes + 2 * page_bytes());
    array.heap = {array.allocation.get() + page_bytes(), bytes};
  }
  BufferSpec buffer = spec_for(spec_.machine, bytes);
  buffer.team = &team();
  buffer.populate_threads = populate_threads_;
  buffer.stream = &stream_;
  buffer.keep_pool_warm = true;
  buffer.whole_pages = strategy_.route().registers_pages;
  array.buffer = strategy_.adopts() ? memory.adopt(buffer, array.heap) : memory.make(buffer);
  return array;
}

void Lane::acquire() {
  for (Buffer* buffer : arrays_.all()) {
    buffer->acquire();
    route_->prepare(*buffer);
  }
}

void Lane::load_files() {
  if (!window_) window_ = strategy_.loader->make_window(workload_.in_bytes);
  strategy_.loader->load({route_->device_input(0), workload_.in_bytes, stream_, spec_.copier,
                          window_.get(), team(), populate_threads_},
                         spec_.shards);
}

void Lane::bounce(Bytes target, ConstBytes source) {
  const auto copy = [&](std::size_t offset, std::size_t bytes) {
    std::memcpy(&target[offset], &source[offset], bytes);
  };
  if (!strategy_.threaded) return copy(0, source.size());
  team().for_each_piece(source.size(), 256 * kKiB, spec_.fill_threads(), copy);
}

double Lane::start(bool spoil) {
  if (strategy_.renews()) acquire();
  if (spoil && out_.buffer) {
    poison(*out_.buffer);
    std::ranges::fill(out_.heap, std::byte{0xFF});
  }
  double write_seconds = 0;
  if (strategy_.loader != nullptr) {
    load_files();
  } else if (in_.buffer && workload_.source == Source::kAny) {
    write_seconds = seconds_of([this] { write_pattern(seed_, in_.buffer->host(), 0); });
  } else if (in_.buffer && strategy_.bounces()) {
    bounce(in_.buffer->host(), in_.heap);
  }
  route_->enqueue(arrays_);
  return write_seconds;
}

ConstBytes Lane::finish() {
  route_->wait(arrays_);
  if (!out_.buffer) return {};
  if (!strategy_.bounces()) return out_.buffer->host();
  bounce(out_.heap, out_.buffer->host());
  return out_.heap;
}

void Lane::release() {
  if (strategy_.renews()) {
    for (Buffer* buffer : arrays_.all()) buffer->release();
  }
  if (workload_.new_buffers) window_.reset();
  check_release();
}

Contents Lane::input() const {
  return strategy_.loader != nullptr ? contents_of(spec_.shards) : pattern(seed_);
}

std::uint64_t Lane::digest() const {
  std::uint64_t digest = 0;
  stream_.copy_to_host(&digest, digest_.get(), sizeof digest);
  stream_.synchronize();
  return digest;
}

}  // namespace cumem
