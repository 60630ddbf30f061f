#include <algorithm>

#include "bench/strategies/routes/copy.h"
#include "memory/chunks.h"

namespace cumem {
namespace {

// A stream for each stage, so that one chunk's copy in overlaps another's copy out. Chunks on
// streams of their own would take long turns on the copy engine.
class PipelinedRoute : public CopyRoute {
 public:
  explicit PipelinedRoute(const RouteSpec& route)
      : CopyRoute(route),
        chunks_(plan_chunks(std::max(route.in_bytes, route.out_bytes), 512 * kKiB, 16 * kMiB)) {}

  void enqueue(const Arrays& host) override {
    for (const Chunk chunk : chunks_) {
      const Operands part = part_at(chunk);
      if (part.in_bytes > 0) {
        for (std::size_t i = 0; i < host.inputs.size(); ++i) {
          copy_in(part.inputs.at(i), host.inputs[i]->host().subspan(part.offset, part.in_bytes));
        }
        chain(stream(), computing());
      }
      spec().launch(part, computing());
      // A sum is complete after the last chunk.
      if (part.out_bytes == 0 || (spec().reduces && chunk.end() < spec().in_bytes)) continue;
      chain(computing(), d2h());
      d2h().copy_to_host(&host.output->host()[part.output - mirror().output], part.output,
                         part.out_bytes);
    }
  }

  [[nodiscard]] bool idle() const override { return computing().idle() && d2h().idle(); }

  // The output may be shorter than the input, and then the last kernel ends after the last copy.
  void wait(const Arrays& /*host*/) override {
    if (overlaps()) computing_.synchronize();
    d2h().synchronize();
  }

  [[nodiscard]] Counters counters() const override {
    const auto largest = std::ranges::max(chunks_, {}, &Chunk::bytes).bytes;
    return {{"chunk_bytes", static_cast<double>(largest)}};
  }

 private:
  // With nothing to overlap, more streams would only add time.
  [[nodiscard]] bool overlaps() const { return chunks_.size() > 1; }
  [[nodiscard]] const Stream& computing() const { return overlaps() ? computing_ : stream(); }
  [[nodiscard]] const Stream& d2h() const { return overlaps() ? d2h_ : stream(); }

  void chain(const Stream& before, const Stream& after) const {
    if (!overlaps()) return;
    handover_.record(before);
    handover_.hold_back(after);
  }

  // The shorter array has nothing in the last chunks.
  [[nodiscard]] Operands part_at(Chunk chunk) const {
    const auto before = [chunk](std::size_t bytes) { return std::min(chunk.offset, bytes); };
    const auto within = [&](std::size_t bytes) {
      return std::min(chunk.end(), bytes) - before(bytes);
    };
    Operands part = mirror();
    part.offset = chunk.offset;
    for (unsigned i = 0; i < spec().inputs; ++i) part.inputs.at(i) += before(part.in_bytes);
    part.in_bytes = within(part.in_bytes);
    if (spec().reduces) return part;
    part.output += before(part.out_bytes);
    part.out_bytes = within(part.out_bytes);
    return part;
  }

  std::vector<Chunk> chunks_;
  Stream computing_;
  Stream d2h_;
  Event handover_{cudaEventDisableTiming};
};

RouteKind pipelined_route() {
  return {
      .name = "pipelined",
      .title = "Copied in overlapping chunks",
      .also_called = {"overlap", "double buffer"},
      .summary = "The copies and the kernel overlap, a chunk at a time.",
      .setup = {calls::kMallocInput, calls::kMallocOutput,
                "cudaStreamCreateWithFlags two more non-blocking streams, for the kernel and D2H"},
      .enqueue = {"each chunk: cudaMemcpyAsync in, launch and copy out, chained by events",
                  "(chunks double from 512 KiB to 16 MiB, and halve again at the end)"},
      .wait = {"cudaStreamSynchronize those two streams"},
      .make = make_route<PipelinedRoute>,
      .memories = {"host_alloc", "register_anon"},
      .launches_in_chunks = true,
      .mirrors_arrays = true};
}

const RegisterRoute kPipelinedRoute{pipelined_route};

}  // namespace
}  // namespace cumem
