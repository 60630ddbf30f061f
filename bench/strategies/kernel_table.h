#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/stream_kernels.h"

namespace cumem {

enum class Output { kArray, kSum };

struct Kernel {
  std::string_view name;
  unsigned inputs;
  Output output;
  kernels::Launcher launch;
  // On the CPU, for the elements from position `first` on: what is stored, or what is summed.
  void (*reference)(const float* a, const float* b, std::uint64_t first, std::span<float> out);

  [[nodiscard]] std::size_t output_bytes(std::size_t array_bytes) const {
    return output == Output::kArray ? array_bytes : sizeof(double);
  }
  // Arrays read plus arrays written.
  [[nodiscard]] std::size_t arrays() const { return inputs + (output == Output::kArray ? 1 : 0); }
};

std::span<const Kernel> kernel_table();
const Kernel& kernel_named(std::string_view name);

}  // namespace cumem
