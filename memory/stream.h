#pragma once

#include <memory>
#include <tuple>

#include "cumem/default_stream.h"
#include "memory/errors.h"

namespace cumem {

// Gives the stream 0 the name that the caller means by it.
inline cudaStream_t named(cudaStream_t stream, DefaultStream zero) {
  if (stream != nullptr) return stream;
  return zero == DefaultStream::kPerThread ? cudaStreamPerThread : cudaStreamLegacy;
}

bool is_idle(cudaStream_t stream);

// A stream that does not synchronise with the default stream.
class Stream {
 public:
  Stream();
  [[nodiscard]] cudaStream_t get() const { return handle_.get(); }
  void synchronize() const;
  [[nodiscard]] bool idle() const { return is_idle(get()); }
  void copy_to_device(void* target, const void* source, std::size_t bytes) const;
  void copy_to_host(void* target, const void* source, std::size_t bytes) const;
  void fill(void* target, int byte, std::size_t bytes) const;

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const noexcept { cudaStreamDestroy(stream); }
  };
  std::unique_ptr<CUstream_st, Destroy> handle_;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDefault);
  void record(cudaStream_t stream) const;
  void record(const Stream& stream) const { record(stream.get()); }
  // What `stream` gets from now on waits for the last record().
  void hold_back(cudaStream_t stream) const;
  void hold_back(const Stream& stream) const { hold_back(stream.get()); }
  [[nodiscard]] bool reached() const;
  // Lets go of the handle without destroying it.
  void abandon() { std::ignore = handle_.release(); }
  // Waits for this event.
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> handle_;
};

// If `enqueue` throws, this first waits for whatever it had put on the stream, so that nothing of a
// failed call still runs during a later one.
template <class Enqueue>
void finishing_on_error(cudaStream_t stream, Enqueue enqueue) {
  try {
    enqueue();
  } catch (...) {
    if (CUMEM_CALL(cudaStreamSynchronize, stream) != cudaSuccess) cudaGetLastError();
    throw;
  }
}

}  // namespace cumem
