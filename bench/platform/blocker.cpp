#include "bench/platform/blocker.h"

#include "kernels/probes.h"

namespace cumem {

void Blocker::start(double seconds) const {
  wait();
  volatile int& started = *reinterpret_cast<volatile int*>(started_.get());
  started = 0;
  CUMEM_CUDA(kernels::spin, seconds, reinterpret_cast<int*>(device_address_of(started_.get())),
             stream_.get());
  while (started == 0 && running()) {
  }
}

}  // namespace cumem
