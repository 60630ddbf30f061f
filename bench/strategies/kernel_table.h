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
  // One element on the CPU: what is stored, or what is summed.
  float (*reference)(float a, float b, std::uint64_t position);

  [[nodiscard]] std::size_t output_bytes(std::size_t array_bytes) const {
    return output == Output::kArray ? array_bytes : sizeof(double);
  }
  // Arrays read plus arrays written.
  [[nodiscard]] std::size_t arrays() const { return inputs + (output == Output::kArray ? 1 : 0); }
};

std::span<const Kernel> kernel_table();
const Kernel& kernel_named(std::string_view name);

}  // namespace cumem
