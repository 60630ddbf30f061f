#include "memory/stream.h"

namespace cumem {
namespace {

bool is_ready(cudaError_t state, std::string_view call) {
  if (state == cudaErrorNotReady) {
    if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();
    return false;
  }
  check_cuda(state, call);
  return true;
}

}  // namespace

bool is_idle(cudaStream_t stream) { return is_ready(cudaStreamQuery(stream), "cudaStreamQuery"); }

Stream::Stream() {
  cudaStream_t stream = nullptr;
  CUMEM_CUDA(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
  handle_.reset(stream);
}

void Stream::synchronize() const { CUMEM_CUDA(cudaStreamSynchronize, get()); }

void Stream::copy_to_device(void* target, const void* source, std::size_t bytes) const {
  CUMEM_CUDA(cudaMemcpyAsync, target, source, bytes, cudaMemcpyHostToDevice, get());
}

void Stream::copy_to_host(void* target, const void* source, std::size_t bytes) const {
  CUMEM_CUDA(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDeviceToHost, get());
}

void Stream::fill(void* target, int byte, std::size_t bytes) const {
  CUMEM_CUDA(cudaMemsetAsync, target, byte, bytes, get());
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  CUMEM_CUDA(cudaEventCreateWithFlags, &event, flags);
  handle_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  CUMEM_CUDA(cudaEventRecord, handle_.get(), stream);
}

void Event::hold_back(cudaStream_t stream) const {
  CUMEM_CUDA(cudaStreamWaitEvent, stream, handle_.get(), 0);
}

bool Event::reached() const { return is_ready(cudaEventQuery(handle_.get()), "cudaEventQuery"); }

double Event::seconds_since(const Event& start) const {
  CUMEM_CUDA(cudaEventSynchronize, handle_.get());
  float milliseconds = 0;
  CUMEM_CUDA(cudaEventElapsedTime, &milliseconds, start.handle_.get(), handle_.get());
  return milliseconds * 1e-3;
}

}  // namespace cumem
