#include "bench/strategies/kernel_table.h"

#include <array>

#include "bench/strategies/named.h"

namespace cumem {
namespace {

using kernels::kScalar;
using Position = std::uint64_t;

float generated(float /*a*/, float /*b*/, Position position) {
  const std::uint32_t product = static_cast<std::uint32_t>(position) * kernels::kWriteMultiplier;
  return static_cast<float>(1 + (product >> 26U));
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"vector_add", 2, Output::kArray, kernels::vector_add,
     [](float a, float b, Position) { return a + b; }},
    {"stream_read", 1, Output::kSum, kernels::stream_read,
     [](float a, float, Position) { return a; }},
    {"stream_write", 0, Output::kArray, kernels::stream_write, generated},
    {"stream_copy", 1, Output::kArray, kernels::stream_copy,
     [](float a, float, Position) { return a; }},
    {"stream_scale", 1, Output::kArray, kernels::stream_scale,
     [](float a, float, Position) { return kScalar * a; }},
    {"stream_triad", 2, Output::kArray, kernels::stream_triad,
     [](float a, float b, Position) { return a + kScalar * b; }},
    {"stream_dot", 2, Output::kSum, kernels::stream_dot,
     [](float a, float b, Position) { return a * b; }},
});

}  // namespace

std::span<const Kernel> kernel_table() { return kKernels; }

const Kernel& kernel_named(std::string_view name) { return row_named(kernel_table(), name); }

}  // namespace cumem
