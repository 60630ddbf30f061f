#pragma once

#include <span>

#include "bench/strategies/calls.h"
#include "bench/strategies/operation.h"
#include "cumem/copier.h"

namespace cumem {

// Blocks of one size, between places in host memory and a dense device array.
struct BlockCopy {
  std::vector<Block> blocks;
  bool h2d;

  [[nodiscard]] std::size_t bytes() const { return blocks.size() * blocks.front().bytes; }
};

class BlockOperation : public Operation {
 public:
  BlockOperation(const Machine& machine, const BlockCopy& copy) : Operation(machine), copy_(copy) {}

  // The calls alone, with no wait for the stream.
  virtual void submit() = 0;
  void run() final {
    submit();
    stream().synchronize();
  }

 protected:
  [[nodiscard]] const BlockCopy& copy() const { return copy_; }

 private:
  const BlockCopy& copy_;
};

// A strategy for moving many blocks.
struct BlockRoute {
  std::string_view name;
  std::string_view title;
  Calls calls;
  std::unique_ptr<BlockOperation> (*make)(const Machine&, const BlockCopy&);
  // It moves only blocks that lie in order, a fixed distance apart.
  bool needs_even_rows = false;
  bool uses_ring = false;
};

std::span<const BlockRoute> block_routes();

}  // namespace cumem
