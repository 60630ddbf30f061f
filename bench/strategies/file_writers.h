#pragma once

#include <span>

#include "bench/strategies/calls.h"
#include "bench/strategies/operation.h"

namespace cumem {

struct StoreTask {
  const std::byte* device;
  std::size_t bytes;
  // Asked anew in each run.
  std::function<std::filesystem::path()> file;
};

// A strategy for writing device memory to a file. Its host memory is made once, and kept.
struct FileWriter {
  std::string_view name;
  std::string_view title;
  Calls calls;
  std::unique_ptr<Operation> (*make)(const Machine&, const StoreTask&);
  bool bypasses_cache = false;
  // Or else it holds all of the data in host memory.
  bool uses_ring = false;
};

std::span<const FileWriter> file_writers();

}  // namespace cumem
