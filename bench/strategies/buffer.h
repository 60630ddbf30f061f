#pragma once

#include <functional>
#include <memory>

#include "bench/platform/counters.h"
#include "bench/platform/device_info.h"
#include "memory/file.h"
#include "memory/stream.h"
#include "memory/thread_team.h"

namespace cumem {

// Is shown the bytes at `offset`. May be called from several threads at once.
using Inspector = std::function<void(ConstBytes piece, std::size_t offset)>;

struct BufferSpec {
  std::size_t bytes = 0;
  Contents contents;
  // A file on a disk that holds them, for the kinds that map one. It is only read.
  std::function<std::shared_ptr<const File>()> file;
  ThreadTeam* team = nullptr;
  int populate_threads = 1;
  // Both are null without a GPU.
  const DeviceInfo* device = nullptr;
  const Stream* stream = nullptr;
  int numa_node = 0;
  // Whether free() leaves a pool's memory in the pool.
  bool keep_pool_warm = false;
  // Otherwise write() and inspect() flush the array from the CPU's caches.
  bool stays_cached = false;
  // A heap array then shares no page with other data, so that any thread may register it.
  bool whole_pages = false;
};

// One array in one kind of memory. Its life has five phases, which can be timed one by one and
// gone through any number of times. The destructor releases whatever is still held.
class Buffer {
 public:
  explicit Buffer(BufferSpec spec) : spec_(std::move(spec)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  virtual void allocate() = 0;
  // Every kind gets the same threads for this.
  virtual void touch();
  virtual void pin() {}
  virtual void unpin() {}
  virtual void free() = 0;

  void acquire();
  void release();

  // Throws unless the acquired memory is what its kind says; returns the evidence. Call it after
  // the samples, since under ATS kernels can draw host memory to the device.
  [[nodiscard]] virtual Counters prove() const = 0;

  // Called before kernels use the memory zero-copy, for a kind whose pages might then migrate.
  virtual void keep_on_host() {}

  // Puts the spec's contents into the acquired memory.
  virtual void load() { write(spec_.contents); }
  virtual void write(const Contents& contents);
  virtual void inspect(const Inspector& inspector) const;

  [[nodiscard]] std::size_t size() const { return spec_.bytes; }
  // Where the CPU and where kernels see the memory.
  [[nodiscard]] Bytes host() const { return {host_, host_ == nullptr ? 0 : size()}; }
  [[nodiscard]] std::byte* device() const { return device_; }

 protected:
  [[nodiscard]] const BufferSpec& spec() const { return spec_; }
  void set_addresses(std::byte* host, std::byte* device) {
    host_ = host;
    device_ = device;
  }
  void require_pointer_type(cudaMemoryType expected) const;
  // Shares `part`, which holds the array's bytes from `start` on, among the team.
  void for_each_piece(Bytes part, std::size_t start, const Contents& visit) const;

 private:
  void visit_and_flush(const Contents& visit) const;

  BufferSpec spec_;
  std::byte* host_ = nullptr;
  std::byte* device_ = nullptr;
};

}  // namespace cumem
