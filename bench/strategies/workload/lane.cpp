#include "bench/strategies/workload/lane.h"

#include <algorithm>
#include <cstring>

#include "bench/platform/cpu_caches.h"
#include "bench/platform/stopwatch.h"
#include "bench/strategies/pattern.h"

namespace cumem {

Lane::Lane(const LaneSpec& spec, Launch launch, unsigned seed)
    : spec_(spec), launch_(std::move(launch)), seed_(seed) {
  if (workload_.threads > 1) own_team_.emplace(std::max(populate_threads_, spec.fill_threads()));
  const bool on_heap = workload_.source == Source::kPageable;
  for (unsigned i = 0; i < inputs_ && workload_.source != Source::kFile; ++i) {
    const Array& in = in_.emplace_back(make_array(strategy_.memory(), workload_.in_bytes, on_heap));
    arrays_.inputs.push_back(in.buffer.get());
    team().for_each_piece(in.heap.size(), kMiB, team().size(),
                          [&](std::size_t offset, std::size_t bytes) {
                            write_pattern(seed + i, in.heap.subspan(offset, bytes), offset);
                          });
    flush_from_caches(in.heap, team());
  }
  out_ =
      make_array(strategy_.output_kind(), workload_.out_bytes, on_heap && workload_.output_on_heap);
  arrays_.output = out_.buffer.get();
  std::ranges::fill(out_.heap, std::byte{0});
}

// After an error the GPU may still be using the host arrays.
Lane::~Lane() { cudaStreamSynchronize(stream_.get()); }

BufferSpec Lane::buffer_spec(std::size_t bytes) {
  BufferSpec buffer = spec_for(spec_.machine, bytes);
  buffer.team = &team();
  buffer.populate_threads = populate_threads_;
  buffer.stream = &stream_;
  buffer.keep_pool_warm = strategy_.renews();
  buffer.whole_pages = strategy_.route().registers_pages;
  return buffer;
}

Lane::Array Lane::make_array(const MemoryKind& memory, std::size_t bytes, bool on_heap) {
  Array array;
  if (bytes == 0) return array;
  if (on_heap) {
    array.allocation = allocate_heap(bytes + 2 * page_bytes());
    array.heap = {array.allocation.get() + page_bytes(), bytes};
  }
  array.buffer = on_heap && strategy_.adopts() ? memory.adopt(buffer_spec(bytes), array.heap)
                                               : memory.make(buffer_spec(bytes));
  return array;
}

void Lane::set_up() {
  const std::vector<Buffer*> kept = strategy_.renews() ? std::vector<Buffer*>() : arrays_.all();
  for (Buffer* buffer : kept) buffer->acquire();
  route_ = strategy_.route().make({.gpu = spec_.machine.gpu(),
                                   .stream = stream_,
                                   .inputs = inputs_,
                                   .in_bytes = workload_.in_bytes,
                                   .out_bytes = workload_.out_bytes,
                                   .launch = launch_,
                                   .copier = spec_.copier,
                                   .pinned_output = strategy_.output_kind().pinned});
  for (Buffer* buffer : kept) route_->prepare(*buffer);
  if (strategy_.loader != nullptr && !workload_.new_buffers) {
    window_ = strategy_.loader->make_window(workload_.in_bytes);
  }
}

void Lane::tear_down() {
  window_.reset();
  route_.reset();
  if (strategy_.renews()) return;
  for (Buffer* buffer : arrays_.all()) buffer->release();
}

void Lane::load_files(unsigned input) {
  if (!window_) window_ = strategy_.loader->make_window(workload_.in_bytes);
  strategy_.loader->load({route_->device_input(input), workload_.in_bytes, stream_, spec_.copier,
                          window_.get(), team(), populate_threads_},
                         files_of(input));
}

void Lane::map_file(unsigned input) {
  BufferSpec spec = buffer_spec(workload_.in_bytes);
  spec.file = [&shard = files_of(input).front()] {
    return std::make_shared<const File>(open_shard(shard));
  };
  Buffer& file = *mapped_files_.emplace_back(strategy_.memory().make(spec));
  arrays_.inputs.push_back(&file);
  file.acquire();
  route_->prepare(file);
}

void Lane::bounce(Bytes target, ConstBytes source) {
  const auto copy = [&](std::size_t offset, std::size_t bytes) {
    std::memcpy(&target[offset], &source[offset], bytes);
  };
  if (!strategy_.threaded) return copy(0, source.size());
  team().for_each_piece(source.size(), 256 * kKiB, spec_.fill_threads(), copy);
}

double Lane::start(bool spoil) {
  if (strategy_.renews()) {
    for (Buffer* buffer : arrays_.all()) {
      buffer->acquire();
      route_->prepare(*buffer);
    }
  }
  if (spoil && out_.buffer) {
    poison(*out_.buffer);
    std::ranges::fill(out_.heap, std::byte{0xFF});
  }
  const double seconds = seconds_of([this] { fill(seed_); });
  enqueue();
  return workload_.source == Source::kAny && inputs_ > 0 ? seconds : 0;
}

void Lane::fill(unsigned seed) {
  seed_ = seed;
  for (const Array& in : in_) {
    if (in.heap.empty()) write_pattern(seed, in.buffer->host(), 0);
    if (workload_.rewrites_heap) write_pattern(seed, in.heap, 0);
    if (strategy_.bounces()) bounce(in.buffer->host(), in.heap);
    ++seed;
  }
}

void Lane::enqueue() {
  for (unsigned i = 0; i < inputs_; ++i) {
    if (strategy_.loader != nullptr) load_files(i);
    if (strategy_.maps_files()) map_file(i);
  }
  route_->enqueue(arrays_);
}

ConstBytes Lane::finish() {
  route_->wait(arrays_);
  if (!out_.buffer) return {};
  if (!strategy_.bounces() || out_.heap.empty()) return out_.buffer->host();
  bounce(out_.heap, out_.buffer->host());
  return out_.heap;
}

void Lane::release() {
  if (strategy_.renews()) {
    for (Buffer* buffer : arrays_.all()) buffer->release();
  }
  if (strategy_.maps_files()) arrays_.inputs.clear();
  mapped_files_.clear();
  if (workload_.new_buffers) window_.reset();
  check_release();
}

Contents Lane::input() const {
  return spec_.files.empty() ? pattern(seed_) : contents_of(files_of(0));
}

}  // namespace cumem
