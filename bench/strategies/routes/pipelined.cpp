#include <algorithm>

#include "bench/strategies/routes/kinds.h"

namespace cumem {
namespace {

// Chunks take turns on a few streams, so that one's copy in overlaps another's copy out.
class PipelinedRoute : public Route {
 public:
  PipelinedRoute(const Machine& machine, const KernelCall& call)
      : Route(machine, call),
        mirror_(mirror()),
        chunks_(plan_chunks(arrays().bytes, kSmallestChunk, kLargestChunk)),
        streams_(std::min(chunks_.size(), kStreams)) {}

  void run() override {
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      enqueue(chunks_[i], streams_[i % streams_.size()]);
    }
    for (const Stream& lane : streams_) lane.synchronize();
    if (reduces()) fetch_output(mirror_.output);
  }

  [[nodiscard]] Counters counters() const override {
    const auto largest = std::ranges::max(chunks_, {}, &Chunk::bytes).bytes;
    return {{"chunk_bytes", static_cast<double>(largest)}};
  }

 private:
  static constexpr std::size_t kSmallestChunk = 512 * kKiB;
  static constexpr std::size_t kLargestChunk = 8 * kMiB;
  static constexpr std::size_t kStreams = 4;

  void enqueue(Chunk chunk, const Stream& on) const {
    Operands part{.output = mirror_.output + (reduces() ? 0 : chunk.offset)};
    for (std::size_t i = 0; i < arrays().inputs.size(); ++i) {
      part.inputs.at(i) = mirror_.inputs.at(i) + chunk.offset;
      on.copy_to_device(part.inputs.at(i), &arrays().inputs[i]->host()[chunk.offset], chunk.bytes);
    }
    launch_chunk(part, chunk, kernels::Reach::kDevice, on);
    if (reduces()) return;
    on.copy_to_host(&arrays().output->host()[chunk.offset], part.output, chunk.bytes);
  }

  Operands mirror_;
  std::vector<Chunk> chunks_;
  std::vector<Stream> streams_;
};

}  // namespace

RouteKind pipelined_route() {
  return {.name = "pipelined",
          .title = "Copied in overlapping chunks",
          .also_called = {"overlap", "double buffer"},
          .summary = "The copies and the kernel overlap, a chunk at a time.",
          .setup = {calls::kDeviceArrays, "cudaStreamCreateWithFlags a few non-blocking streams"},
          .batch = {"each chunk on the next stream: cudaMemcpyAsync in, launch, copy out",
                    "cudaStreamSynchronize each stream"},
          .make = make_route<PipelinedRoute>,
          .launches_in_chunks = true,
          .mirrors_arrays = true};
}

}  // namespace cumem
