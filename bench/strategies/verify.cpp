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

// Calls visit(position, value) with the reference value of each element in the range.
template <class Visit>
void for_each_reference(const Kernel& kernel, unsigned seed, std::size_t offset, std::size_t bytes,
                        Visit visit) {
  std::array<float, kPatternBlockBytes / sizeof(float)> a{};
  auto b = a;
  for (std::size_t done = 0; done < bytes; done += kPatternBlockBytes) {
    write_pattern(seed, std::as_writable_bytes(std::span(a)), offset + done);
    write_pattern(seed + 1, std::as_writable_bytes(std::span(b)), offset + done);
    const std::size_t first = (offset + done) / sizeof(float);
    const std::size_t count = std::min(a.size(), (bytes - done) / sizeof(float));
    for (std::size_t i = 0; i < count; ++i) {
      visit(first + i, kernel.reference(a[i], b[i], first + i));
    }
  }
}

void verify_array(const Kernel& kernel, const Buffer& output, unsigned seed) {
  output.inspect([&](ConstBytes piece, std::size_t offset) {
    const std::span<const float> values = view_as<float>(piece);
    for_each_reference(kernel, seed, offset, piece.size(), [&](std::size_t position, float wanted) {
      const float found = values[position - offset / sizeof(float)];
      if (found == wanted) return;
      throw WrongResult(fmt::format("element {} is {}, not {}", position, found, wanted));
    });
  });
}

void verify_sum(const Kernel& kernel, const Buffer& output, std::size_t array_bytes,
                ThreadTeam& team, unsigned seed) {
  std::atomic<std::int64_t> wanted{0};
  team.for_each_piece(array_bytes, kMiB, team.size(), [&](std::size_t offset, std::size_t bytes) {
    std::int64_t sum = 0;
    for_each_reference(kernel, seed, offset, bytes, [&sum](std::size_t /*position*/, float value) {
      sum += static_cast<std::int64_t>(value);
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
