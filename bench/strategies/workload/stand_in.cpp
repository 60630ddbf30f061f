#include "kernels/stand_in.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "bench/platform/text.h"
#include "bench/strategies/verify.h"
#include "bench/strategies/workload/batch_kernel.h"

namespace cumem {
namespace {

class StandInKernel : public BatchKernel {
 public:
  StandInKernel(Machine& machine, const Workload& workload)
      : machine_(machine), workload_(workload) {
    hold_seconds_ = 1e-9;  // The least that gives the launch its final shape.
    hold_seconds_ =
        std::max(0.0, workload.kernel_seconds - seconds_on_device(*this, machine, workload, 3));
  }

  void launch(const Operands& operands, std::byte* digest, const Stream& stream) const override {
    const double share = static_cast<double>(std::max(operands.in_bytes, operands.out_bytes)) /
                         static_cast<double>(std::max(workload_.in_bytes, workload_.out_bytes));
    const kernels::StandIn pass{.in = reinterpret_cast<const Word*>(operands.inputs[0]),
                                .in_words = operands.in_bytes / sizeof(Word),
                                .out = reinterpret_cast<Word*>(operands.output),
                                .out_words = operands.out_bytes / sizeof(Word),
                                .first = operands.offset / sizeof(Word),
                                .digest = reinterpret_cast<unsigned long long*>(digest),
                                .hold_seconds = hold_seconds_ * share / workload_.passes,
                                .multiprocessors = machine_.gpu().info().multiprocessors,
                                .stream = stream.get()};
    for (int i = 0; i < workload_.passes; ++i) CUMEM_CUDA(kernels::stand_in, pass);
  }

  void verify(ConstBytes output, const Contents& input) const override {
    const auto found = view_as<Word>(output);
    for_each_scrambled(input, output.size(), [found](std::span<Word> wanted, std::size_t first) {
      const auto part = found.subspan(first, wanted.size());
      const auto wrong = std::ranges::mismatch(part, wanted).in1;
      if (wrong == part.end()) return;
      throw WrongResult(fmt::format("word {} of the output", first + (wrong - part.begin())));
    });
  }

  [[nodiscard]] std::uint64_t digest_of(const Contents& input) const override {
    std::atomic<std::uint64_t> digest{0};
    for_each_scrambled(input, workload_.in_bytes, [&](std::span<Word> words, std::size_t) {
      std::uint64_t sum = 0;
      for (const Word word : words) sum += word;
      digest += sum;
    });
    return digest * workload_.passes;
  }

 private:
  using Word = std::uint32_t;

  // Calls visit(words, first position) with the CPU's version of the first `bytes`.
  template <class Visit>
  void for_each_scrambled(const Contents& input, std::size_t bytes, Visit visit) const {
    ThreadTeam& team = machine_.team();
    team.for_each_piece(
        bytes, 512 * kKiB, team.size(), [&](std::size_t offset, std::size_t length) {
          std::vector<Word> words(length / sizeof(Word));
          if (offset < workload_.in_bytes) {
            const Bytes piece = std::as_writable_bytes(std::span(words));
            input(piece.first(std::min(length, workload_.in_bytes - offset)), offset);
          }
          const std::size_t first = offset / sizeof(Word);
          for (std::size_t i = 0; i < words.size(); ++i) {
            words[i] = kernels::scramble(words[i], first + i);
          }
          visit(std::span(words), first);
        });
  }

  Machine& machine_;
  const Workload& workload_;
  // For a whole batch.
  double hold_seconds_ = 0;
};

}  // namespace

std::unique_ptr<BatchKernel> stand_in_kernel(Machine& machine, const Workload& workload) {
  return std::make_unique<StandInKernel>(machine, workload);
}

}  // namespace cumem
