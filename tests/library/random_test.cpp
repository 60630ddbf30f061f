// Random calls from several threads, some of which fail. Each result is held against that of
// cudaMemcpyAsync. --gtest_random_seed=N gives other calls.
#include <array>
#include <cmath>
#include <future>
#include <random>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "tests/gpu/gpu_test.h"
#include "tests/library/guarded_bytes.h"
#include "tests/library/injected_calls.h"
#include "tests/library/own_context.h"

namespace cumem {
namespace {

constexpr std::size_t kRoom = 6 * kMiB;
constexpr int kThreads = 6;
constexpr int kCallsAThread = 150;

enum class Form { kWhole, kBlocks, kPinnedBlocks, kFile };

struct Call {
  Copier& copier;
  cudaStream_t stream;
  Form form;
  bool to_device;
  bool is_pageable;
  // Where the data lies, and where it goes.
  std::byte* host;
  std::byte* device;
  std::size_t bytes;
};

class Caller {
 public:
  Caller(std::uint64_t seed, bool with_managed)
      : random_(seed), data_(random_bytes(2 * kRoom, seed)) {
    CUMEM_CUDA(cudaMemcpy, on_device_.get(), data_.data(), 2 * kRoom, cudaMemcpyDefault);
    CUMEM_CUDA(cudaMemset, guards_.get(), static_cast<int>(kGuard), kRoom);
    CUMEM_CUDA(cudaStreamSynchronize, nullptr);
    if (with_managed)
      hosts_.push_back((managed_ = allocate_managed(kRoom, cudaMemAttachGlobal)).get());
  }

  // Returns whether the call failed.
  bool make_a_call(std::span<Copier> copiers, std::vector<cudaStream_t> streams) {
    streams.insert(streams.end(), {stream_.get(), stream_.get(), nullptr, cudaStreamPerThread});
    const auto bytes = static_cast<std::size_t>(
        std::pow(kRoom - 8192, std::sqrt(std::uniform_real_distribution<>()(random_))));
    const std::size_t kind = below(hosts_.size() + 3);
    const HostBytes fresh(kRoom);
    const bool is_pageable = kind >= hosts_.size();
    auto form = static_cast<Form>(below(4));
    if (is_pageable && form == Form::kPinnedBlocks) form = Form::kWhole;
    const std::size_t host_offset = below(4096);
    const Call call{
        copiers[below(copiers.size())],
        streams[below(streams.size())],
        form,
        below(2) == 0,
        is_pageable || form == Form::kFile,
        (is_pageable || form == Form::kFile ? fresh.data() : hosts_[kind]) + host_offset,
        device_.get() + below(4096),
        bytes};
    SCOPED_TRACE(testing::Message()
                 << "form " << static_cast<int>(form) << ", memory " << kind << ", " << bytes
                 << " bytes " << (call.to_device ? "H2D" : "D2H"));
    const std::size_t from = below(kRoom);
    prepare(call, from);
    injected::failing_call = below(4) == 0 ? 1 + static_cast<int>(below(5)) : 0;
    bool failed = false;
    try {
      make(call);
    } catch (const CudaError& error) {
      EXPECT_EQ(error.code(), cudaErrorUnknown) << error.what();
      failed = true;
    }
    injected::failing_call = 0;
    if (failed || form == Form::kPinnedBlocks) CUMEM_CUDA(cudaStreamSynchronize, call.stream);
    if (!failed) check(call, from);
    return failed;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  // Where it can, the stream itself writes the source, behind a kernel.
  void prepare(const Call& call, std::size_t from) {
    const ContextGuard guard;
    guard.enter(context_of(call.stream));
    std::memset(call.host, static_cast<int>(kGuard), call.bytes + kGuardBytes);
    CUMEM_CUDA(kernels::spin, below(3) == 0 ? 0.003 : 0.0, nullptr, call.stream);
    CUMEM_CUDA(cudaMemcpyAsync, device_.get(), guards_.get(), kRoom, cudaMemcpyDefault,
               call.stream);
    if (!call.to_device) {
      CUMEM_CUDA(cudaMemcpyAsync, call.device, on_device_.get() + from, call.bytes,
                 cudaMemcpyDefault, call.stream);
    } else if (call.is_pageable) {
      std::memcpy(call.host, data_.data() + from, call.bytes);
      if (call.form == Form::kFile) file_.write({call.host, call.bytes}, kFileOffset);
    } else {
      enqueue_write(call, on_device_.get() + from);
    }
  }

  static void enqueue_write(const Call& call, const std::byte* source) {
    for (std::size_t done = 0, bytes = 0; done < call.bytes; done += bytes) {
      const auto address = reinterpret_cast<std::uintptr_t>(call.host + done);
      bytes = std::min(call.bytes - done, kMiB - address % kMiB);  // Within one step.
      CUMEM_CUDA(cudaMemcpyAsync, call.host + done, source + done, bytes, cudaMemcpyDefault,
                 call.stream);
    }
  }

  void make(const Call& call) {
    Copier& copier = call.copier;
    if (call.form == Form::kWhole) {
      if (call.to_device) return copier.to_device(call.device, call.host, call.bytes, call.stream);
      return copier.to_host(call.host, call.device, call.bytes, call.stream);
    }
    if (call.form == Form::kFile) {
      if (!call.to_device)
        return copier.store(file_.path(), kFileOffset, call.device, call.bytes, call.stream);
      copier.load(call.device, call.bytes, {{file_.path(), kFileOffset, call.bytes}}, call.stream);
      return;
    }
    std::vector<Block> blocks;
    const std::size_t longest = 1 + call.bytes / (1 + below(200));
    for (std::size_t at = 0; at < call.bytes; at += blocks.back().bytes) {
      const std::size_t bytes = std::min(call.bytes - at, below(longest + 1));
      blocks.push_back(call.to_device ? Block{call.device + at, call.host + at, bytes}
                                      : Block{call.host + at, call.device + at, bytes});
    }
    std::ranges::shuffle(blocks, random_);
    const HostMemory host =
        call.form == Form::kBlocks ? HostMemory::kOrdinary : HostMemory::kPinned;
    call.to_device ? copier.to_device(blocks, host, call.stream)
                   : copier.to_host(blocks, host, call.stream);
  }

  // The host's side is used at once, as the call allows.
  void check(const Call& call, std::size_t from) {
    if (call.to_device) {
      std::memset(call.host, 0, call.bytes);
      CUMEM_CUDA(cudaMemcpyAsync, found_.get(), device_.get(), kRoom, cudaMemcpyDefault,
                 call.stream);
    } else {
      if (call.form == Form::kFile) file_.read({call.host, call.bytes}, kFileOffset);
      std::memcpy(found_.get(), call.host, call.bytes + kGuardBytes);
    }
    CUMEM_CUDA(cudaMemcpyAsync, expected_.get(), on_device_.get() + from, call.bytes,
               cudaMemcpyDefault, call.stream);
    CUMEM_CUDA(cudaStreamSynchronize, call.stream);
    const std::size_t offset = call.to_device ? call.device - device_.get() : 0;
    EXPECT_TRUE(holds({found_.get(), offset + call.bytes + kGuardBytes}, offset,
                      {expected_.get(), call.bytes}));
  }

  static constexpr std::size_t kFileOffset = 77;

  std::mt19937_64 random_;
  HostBytes data_;
  Stream stream_;
  DeviceMemory on_device_ = allocate_device(2 * kRoom);
  DeviceMemory guards_ = allocate_device(kRoom);
  DeviceMemory device_ = allocate_device(kRoom);
  PinnedMemory found_ = allocate_pinned(kRoom);
  PinnedMemory expected_ = allocate_pinned(kRoom);
  PinnedMemory allocated_ = allocate_pinned(kRoom);
  PinnedBuffer whole_{kRoom};
  PinnedBuffer in_steps_{kRoom, {.step_bytes = kMiB}};
  ManagedMemory managed_;
  std::vector<std::byte*> hosts_{allocated_.get(), whole_.data(), in_steps_.data()};
  File file_ = File::shared_memory(0);
};

using RandomCalls = GpuTest;

TEST_F(RandomCalls, GiveWhatCudaMemcpyAsyncGives) {
  const std::uint64_t seed = 1000 * static_cast<std::uint64_t>(testing::GTEST_FLAG(random_seed));
  const bool with_managed = device_has(cudaDevAttrConcurrentManagedAccess);
  const OwnContext own;
  const Stream shared;
  std::array copiers = {Copier(), Copier({.cpus = 3, .ring_bytes = 700 * kKiB})};
  std::vector<std::future<int>> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      Caller caller(seed + thread, with_managed);
      int failed = 0;
      for (int call = 0; call < kCallsAThread; ++call) {
        failed += static_cast<int>(caller.make_a_call(copiers, {shared.get(), own.stream().get()}));
      }
      return failed;
    }));
  }
  for (std::future<int>& thread : threads) {
    const int failed = thread.get();
    EXPECT_GT(failed, 0);
    EXPECT_LT(failed, kCallsAThread / 3);
  }
}

}  // namespace
}  // namespace cumem
