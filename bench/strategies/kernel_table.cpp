#include "bench/strategies/kernel_table.h"

#include <array>

#include "bench/strategies/table.h"

namespace cumem {
namespace {

using kernels::kScalar;
using Position = std::uint64_t;

float generated(float /*a*/, float /*b*/, Position position) {
  const std::uint32_t product = static_cast<std::uint32_t>(position) * kernels::kWriteMultiplier;
  return static_cast<float>(1 + (product >> 26U));
}

template <auto kElement>
void each(const float* a, const float* b, Position first, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = kElement(a[i], b[i], first + i);
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"vector_add", 2, Output::kArray, kernels::vector_add,
     each<[](float a, float b, Position) { return a + b; }>},
    {"stream_read", 1, Output::kSum, kernels::stream_read,
     each<[](float a, float, Position) { return a; }>},
    {"stream_write", 0, Output::kArray, kernels::stream_write, each<generated>},
    {"stream_copy", 1, Output::kArray, kernels::stream_copy,
     each<[](float a, float, Position) { return a; }>},
    {"stream_scale", 1, Output::kArray, kernels::stream_scale,
     each<[](float a, float, Position) { return kScalar * a; }>},
    {"stream_triad", 2, Output::kArray, kernels::stream_triad,
     each<[](float a, float b, Position) { return a + kScalar * b; }>},
    {"stream_dot", 2, Output::kSum, kernels::stream_dot,
     each<[](float a, float b, Position) { return a * b; }>},
});

}  // namespace

std::span<const Kernel> kernel_table() { return kKernels; }

const Kernel& kernel_named(std::string_view name) { return row_named(kernel_table(), name); }

}  // namespace cumem
