#pragma once

#include "bench/families/axes.h"
#include "memory/chunks.h"

namespace cumem {

// `direction:h2d` and `direction:d2h`.
Axis direction_axis();
inline bool is_h2d(const Point& point) { return point.get<bool>("direction"); }

// Admits a case on a strategy, a size and a direction. Returns its host array, which it shares with
// the kernels and transfers; for H2D, that holds pattern(0).
Buffer& shared_host_array(Machine& machine, const Point& point, const Demand& besides);

// An array in host memory, and its twin on the device. The source holds pattern(seed).
class OneWay {
 public:
  OneWay(Machine& machine, Buffer& host, bool h2d, unsigned seed = 0);

  [[nodiscard]] Buffer& source() const { return h2d_ ? host_ : *device_; }
  [[nodiscard]] Buffer& target() const { return h2d_ ? *device_ : host_; }
  [[nodiscard]] Transfer transfer() const;
  // By a copy engine.
  void enqueue(Chunk chunk, const Stream& stream) const;

  // Around a run that is checked. Until then a source on the device holds anything.
  void prepare_check() const;
  void verify() const;
  // After the samples: throws unless the host array is what its kind says.
  void prove() const { static_cast<void>(host_.prove()); }

 private:
  Buffer& host_;
  std::unique_ptr<Buffer> device_;
  bool h2d_;
  unsigned seed_;
};

}  // namespace cumem
