#include "memory/staging_ring.h"

namespace cumem {

void StagingRing::run(const RingPass& pass, cudaMemcpyKind kind, cudaStream_t stream) {
  stream_ = stream;
  finishing_on_error(stream, [&] {
    kind == cudaMemcpyHostToDevice ? schedule_.to_device(pass) : schedule_.to_host(pass);
  });
}

void StagingRing::push() {
  if (spare_.empty()) spare_.emplace_back(cudaEventDisableTiming);
  spare_.front().record(stream_);
  recorded_.splice(recorded_.end(), spare_, spare_.begin());
}

bool StagingRing::pop() {
  if (!recorded_.front().reached()) return false;
  spare_.splice(spare_.end(), recorded_, recorded_.begin());
  return true;
}

void StagingRing::abandon() {
  spare_.splice(spare_.end(), recorded_);
  for (Event& event : spare_) event.abandon();
}

}  // namespace cumem
