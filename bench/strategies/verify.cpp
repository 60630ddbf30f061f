#include "bench/strategies/verify.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "bench/platform/text.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

// Calls visit(first position, values) with the reference for each block of the range.
template <class Visit>
void for_each_reference(const Kernel& kernel, unsigned seed, std::size_t offset, std::size_t bytes,
                        Visit visit) {
  std::array<float, kPatternBlockBytes / sizeof(float)> a{};
  auto b = a;
  auto block = a;
  for (std::size_t done = 0; done < bytes; done += kPatternBlockBytes) {
    write_pattern(seed, std::as_writable_bytes(std::span(a)), offset + done);
    write_pattern(seed + 1, std::as_writable_bytes(std::span(b)), offset + done);
    const std::size_t first = (offset + done) / sizeof(float);
    const auto wanted = std::span(block).first(std::min(a.size(), (bytes - done) / sizeof(float)));
    kernel.reference(a.data(), b.data(), first, wanted);
    visit(first, wanted);
  }
}

void verify_array(const Kernel& kernel, const Buffer& output, unsigned seed) {
  output.inspect([&](ConstBytes piece, std::size_t offset) {
    const auto compare = [&](std::size_t first, std::span<float> wanted) {
      const auto found =
          view_as<float>(piece).subspan(first - offset / sizeof(float), wanted.size());
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): they are whole numbers above 0.
      if (std::memcmp(found.data(), wanted.data(), wanted.size_bytes()) == 0) return;
      const auto [wrong, right] = std::ranges::mismatch(found, wanted);
      throw WrongResult(
          fmt::format("element {} is {}, not {}", first + (wrong - found.begin()), *wrong, *right));
    };
    for_each_reference(kernel, seed, offset, piece.size(), compare);
  });
}

void verify_sum(const Kernel& kernel, const Buffer& output, std::size_t array_bytes,
                ThreadTeam& team, unsigned seed) {
  std::atomic<std::int64_t> wanted{0};
  team.for_each_piece(array_bytes, kMiB, team.size(), [&](std::size_t offset, std::size_t bytes) {
    std::int64_t sum = 0;
    for_each_reference(kernel, seed, offset, bytes,
                       [&sum](std::size_t /*first*/, std::span<float> values) {
                         std::int32_t block_sum = 0;
                         for (const float value : values)
                           block_sum += static_cast<std::int32_t>(value);
                         sum += block_sum;
                       });
    wanted += sum;
  });
  double found = 0;
  output.inspect([&found](ConstBytes piece, std::size_t /*offset*/) {
    std::memcpy(&found, piece.data(), sizeof found);
  });
  if (found != static_cast<double>(wanted)) {
    throw WrongResult(fmt::format("the sum is {}, not {}", found, wanted.load()));
  }
}

}  // namespace

void verify_output(const Kernel& kernel, const Buffer& output, std::size_t array_bytes,
                   ThreadTeam& team, unsigned seed) {
  if (kernel.output == Output::kArray) return verify_array(kernel, output, seed);
  verify_sum(kernel, output, array_bytes, team, seed);
}

void verify_contents(const Buffer& buffer, const Contents& expected) {
  buffer.inspect([&](ConstBytes piece, std::size_t offset) {
    std::vector<std::byte> block(std::min(piece.size(), 64 * kKiB));
    for (std::size_t done = 0; done < piece.size(); done += block.size()) {
      const Bytes wanted(block.data(), std::min(block.size(), piece.size() - done));
      expected(wanted, offset + done);
      if (std::memcmp(wanted.data(), piece.data() + done, wanted.size()) == 0) continue;
      const auto wrong = std::ranges::mismatch(wanted, piece.subspan(done)).in1 - wanted.begin();
      throw WrongResult(fmt::format("byte {} differs from its source", offset + done + wrong));
    }
  });
}

}  // namespace cumem
