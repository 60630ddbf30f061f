#pragma once

#include <memory>

#include "bench/strategies/file_loaders.h"
#include "bench/strategies/kernel_run.h"
#include "bench/strategies/strategy.h"

namespace cumem {

// What a job times: vector_add over two inputs that are new in each batch. The constructors admit
// the demand, and make what the application would have before it starts.
class Application {
 public:
  Application() = default;
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  virtual ~Application() = default;

  // Untimed, before each sample: cools the pages that it will get, and warms its files.
  virtual void reset() = 0;
  virtual void acquire() = 0;
  // Makes this batch's inputs pattern(seed) and pattern(seed + 1), and returns the seed.
  virtual unsigned supply(int batch) = 0;
  // Returns when the CPU can read the output.
  virtual void compute() = 0;
  virtual void release() = 0;

  // The arrays that it holds between acquire() and release().
  [[nodiscard]] virtual Arrays arrays() const = 0;
};

struct JobShape {
  std::size_t bytes;
  int passes;
};

// The CPU writes the inputs straight into the strategy's memory.
std::unique_ptr<Application> writing_directly(Machine& machine, const Strategy& strategy,
                                              JobShape shape);
// It writes them into heap arrays that exist already. The strategy adopts those, or copies them.
std::unique_ptr<Application> writing_to_heap(Machine& machine, const Strategy& strategy,
                                             JobShape shape);
// The inputs are cached files, which the strategy maps and uses zero-copy.
std::unique_ptr<Application> mapping_files(Machine& machine, const Strategy& strategy,
                                           JobShape shape);
// They are loaded into device arrays, and the output is copied back into `output`.
std::unique_ptr<Application> loading_files(Machine& machine, const FileLoader& loader,
                                           const MemoryKind& output, JobShape shape);

}  // namespace cumem
