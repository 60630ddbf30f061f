#pragma once

#include <dlfcn.h>

#include <optional>

#include "memory/driver.h"
#include "memory/stream.h"

namespace cumem {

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
    find<CudaContext>("cuCtxDestroy_v2")(context_);
  }

  [[nodiscard]] CudaContext get() const { return context_; }
  [[nodiscard]] const Stream& stream() const { return *stream_; }

 private:
  template <class... Arguments>
  static cudaError_t (*find(const char* name))(Arguments...) {
    return reinterpret_cast<cudaError_t (*)(Arguments...)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
  }
  template <class... Arguments>
  static void call_driver(const char* name, Arguments... arguments) {
    check_cuda(find<Arguments...>(name)(arguments...), name);
  }

  CudaContext context_ = nullptr;
  std::optional<Stream> stream_;
};

}  // namespace cumem
