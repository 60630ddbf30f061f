#pragma once

#include <dlfcn.h>

#include <optional>

#include "memory/driver.h"
#include "memory/stream.h"

namespace cumem {

// The tests link without the driver, as the library does.
template <class... Arguments>
cudaError_t try_driver(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  check_cuda(try_driver(name, arguments...), name);
}

// A context from the driver API beside the primary one, and a stream in it.
class OwnContext {
 public:
  OwnContext() {
    const ContextGuard guard;
    call_driver("cuCtxCreate_v2", &context_, 0U, 0);
    stream_.emplace();
  }
  OwnContext(const OwnContext&) = delete;
  OwnContext& operator=(const OwnContext&) = delete;
  ~OwnContext() {
    stream_.reset();
    try_driver("cuCtxDestroy_v2", context_);
  }

  [[nodiscard]] CudaContext get() const { return context_; }
  [[nodiscard]] const Stream& stream() const { return *stream_; }

 private:
  CudaContext context_ = nullptr;
  std::optional<Stream> stream_;
};

}  // namespace cumem
