#include "tests/library/injected_calls.h"

namespace {

using namespace cumem::injected;

template <class Call, class... Arguments>
cudaError_t unless_failing(Call call, Arguments... arguments) {
  return failing_call > 0 && --failing_call == 0 ? cudaErrorUnknown : call(arguments...);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
cudaError_t __wrap_cudaMemcpyAsync(void* target, const void* source, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return unless_failing(__real_cudaMemcpyAsync, target, source, bytes, kind, stream);
}

decltype(cudaLaunchKernel) __real_cudaLaunchKernel;
cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
  return unless_failing(__real_cudaLaunchKernel, kernel, grid, block, arguments, shared_bytes,
                        stream);
}

decltype(cudaEventRecord) __real_cudaEventRecord;
cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return unless_failing(__real_cudaEventRecord, event, stream);
}

decltype(cudaEventQuery) __real_cudaEventQuery;
cudaError_t __wrap_cudaEventQuery(cudaEvent_t event) {
  return unless_failing(__real_cudaEventQuery, event);
}

decltype(cudaDeviceGetAttribute) __real_cudaDeviceGetAttribute;
cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t result = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (attribute == denied_attribute) *value = 0;
  if (attribute == granted_attribute) *value = 1;
  return result;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
