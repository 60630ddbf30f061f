#include "bench/strategies/block_routes.h"

#include "bench/strategies/ring.h"

namespace cumem {
namespace {

cudaMemcpyKind kind_of(const BlockCopy& copy) {
  return copy.h2d ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
}

class LoopedBlocks : public BlockOperation {
 public:
  using BlockOperation::BlockOperation;

  void submit() override {
    for (const Block& block : copy().blocks) {
      CUMEM_CUDA(cudaMemcpyAsync, block.target, block.source, block.bytes, kind_of(copy()),
                 stream().get());
    }
  }
};

class BatchedBlocks : public BlockOperation {
 public:
  BatchedBlocks(const Machine& machine, const BlockCopy& blocks) : BlockOperation(machine, blocks) {
    constexpr int kFirstVersion = 12080;
    int driver = 0;
    CUMEM_CUDA(cudaDriverGetVersion, &driver);
    if (std::min(driver, CUDART_VERSION) < kFirstVersion) {
      throw Unsupported("cudaMemcpyBatchAsync needs CUDA 12.8, in the toolkit and in the driver");
    }
    for (const Block& block : blocks.blocks) {
      targets_.push_back(block.target);
      sources_.push_back(const_cast<void*>(block.source));  // CUDA 12.8 takes them so.
      sizes_.push_back(block.bytes);
    }
  }

  void submit() override {
#if CUDART_VERSION >= 12080
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    std::size_t first = 0;
#if CUDART_VERSION >= 13000
    CUMEM_CUDA(cudaMemcpyBatchAsync, targets_.data(), sources_.data(), sizes_.data(), sizes_.size(),
               &attributes, &first, 1, stream().get());
#else
    std::size_t failed = 0;
    CUMEM_CUDA(cudaMemcpyBatchAsync, targets_.data(), sources_.data(), sizes_.data(), sizes_.size(),
               &attributes, &first, 1, &failed, stream().get());
#endif
#endif
  }

 private:
  std::vector<void*> targets_;
  std::vector<void*> sources_;
  std::vector<std::size_t> sizes_;
};

template <HostMemory kHost>
class CopierBlocks : public BlockOperation {
 public:
  CopierBlocks(const Machine& machine, const BlockCopy& blocks)
      : BlockOperation(machine, blocks), copier_(copier_for(machine)) {}

  void submit() override {
    if (copy().h2d) return copier_.to_device(copy().blocks, kHost, stream().get());
    copier_.to_host(copy().blocks, kHost, stream().get());
  }

  [[nodiscard]] Counters counters() const override {
    return kHost == HostMemory::kPinned ? Counters() : ring_counters(copier_.state());
  }

 private:
  Copier copier_;
};

class PitchedRows : public BlockOperation {
 public:
  using BlockOperation::BlockOperation;

  void submit() override {
    const Block& first = copy().blocks.front();
    const auto pitch = [&](const void* one, const void* next) -> std::size_t {
      return one == next ? first.bytes
                         : static_cast<const std::byte*>(next) - static_cast<const std::byte*>(one);
    };
    const Block& second = copy().blocks.size() > 1 ? copy().blocks[1] : first;
    CUMEM_CUDA(cudaMemcpy2DAsync, first.target, pitch(first.target, second.target), first.source,
               pitch(first.source, second.source), first.bytes, copy().blocks.size(),
               kind_of(copy()), stream().get());
  }
};

template <class Kind>
std::unique_ptr<BlockOperation> make_block_operation(const Machine& machine,
                                                     const BlockCopy& copy) {
  return std::make_unique<Kind>(machine, copy);
}

}  // namespace

std::span<const BlockRoute> block_routes() {
  static const std::vector<BlockRoute> routes = {
      {.name = "loop",
       .title = "A copy for each block",
       .calls = {"cudaMemcpyAsync each block"},
       .make = make_block_operation<LoopedBlocks>},
      {.name = "batch",
       .title = "One batch of copies",
       .calls = {"cudaMemcpyBatchAsync, with cudaMemcpySrcAccessOrderStream"},
       .make = make_block_operation<BatchedBlocks>},
      {.name = "zero_copy",
       .title = "Copied by a kernel",
       .calls = {"cumem::Copier::to_device or to_host(blocks, cumem::HostMemory::kPinned, stream)",
                 "(one kernel reads the list from pinned memory, and a warp copies each 8 KiB)"},
       .make = make_block_operation<CopierBlocks<HostMemory::kPinned>>},
      {.name = "packed",
       .title = "Packed on the CPU",
       .calls =
           {"cumem::Copier::to_device or to_host(blocks, cumem::HostMemory::kOrdinary, stream)",
            "(threads memcpy the blocks through a pinned ring, and each slot is one copy)"},
       .make = make_block_operation<CopierBlocks<HostMemory::kOrdinary>>,
       .uses_ring = true},
      {.name = "pitched",
       .title = "Even rows, in one copy",
       .calls = {"cudaMemcpy2DAsync"},
       .make = make_block_operation<PitchedRows>,
       .needs_even_rows = true},
  };
  return routes;
}

}  // namespace cumem
