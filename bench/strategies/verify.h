#pragma once

#include <stdexcept>

#include "bench/strategies/buffer.h"
#include "bench/strategies/kernel_table.h"

namespace cumem {

class WrongResult : public std::runtime_error {
 public:
  explicit WrongResult(const std::string& what) : std::runtime_error("wrong result: " + what) {}
};

// Checks all of the output against the CPU. The inputs were pattern(seed) and pattern(seed + 1).
void verify_output(const Kernel& kernel, const Buffer& output, std::size_t array_bytes,
                   ThreadTeam& team, unsigned seed = 0);

void verify_contents(const Buffer& buffer, const Contents& expected);

}  // namespace cumem
