#include "memory/managed.h"

namespace cumem {
namespace {

#if CUDART_VERSION >= 13000
cudaMemLocation location(int processor) {
  if (processor == kCpu) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, processor};
}
#else
int location(int processor) { return processor; }
#endif

}  // namespace

void prefetch(ConstBytes memory, int processor, const Stream& stream) {
#if CUDART_VERSION >= 13000
  CUMEM_CUDA(cudaMemPrefetchAsync, memory.data(), memory.size(), location(processor), 0,
             stream.get());
#else
  CUMEM_CUDA(cudaMemPrefetchAsync, memory.data(), memory.size(), location(processor), stream.get());
#endif
}

void advise_zero_copy(ConstBytes memory, int device) {
  CUMEM_CUDA(cudaMemAdvise, memory.data(), memory.size(), cudaMemAdviseSetPreferredLocation,
             location(kCpu));
  CUMEM_CUDA(cudaMemAdvise, memory.data(), memory.size(), cudaMemAdviseSetAccessedBy,
             location(device));
}

void attach_to_stream(std::byte* allocation, const Stream& stream) {
  CUMEM_CUDA(cudaStreamAttachMemAsync, stream.get(), allocation, 0, cudaMemAttachSingle);
  stream.synchronize();
}

}  // namespace cumem
