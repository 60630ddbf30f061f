#include "bench/families/interference/one_way.h"

#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"

namespace cumem {

Axis direction_axis() { return {"direction", {{"h2d", true}, {"d2h", false}}}; }

Buffer& shared_host_array(Machine& machine, const Point& point, const Demand& besides) {
  const Strategy& strategy = strategy_of(point);
  const std::size_t bytes = point.bytes();
  const bool h2d = is_h2d(point);
  const Arrays arrays = shared_arrays(machine, {.memory = strategy.memory,
                                                .key = strategy.arrays_key(),
                                                .bytes = bytes,
                                                .inputs = h2d ? 1U : 0U,
                                                .output_bytes = h2d ? 0 : bytes,
                                                .besides = besides + Demand{.device = bytes}});
  return *arrays.all().front();
}

OneWay::OneWay(Machine& machine, Buffer& host, bool h2d, unsigned seed)
    : host_(host),
      device_(memory_named("device").make(spec_for(machine, host.size(), seed))),
      h2d_(h2d),
      seed_(seed) {
  device_->acquire();
}

Transfer OneWay::transfer() const {
  const Transfer::Leg leg{&host_, device_.get()};
  if (h2d_) return {.bytes = host_.size(), .h2d = leg};
  return {.bytes = host_.size(), .d2h = leg};
}

void OneWay::enqueue(Chunk chunk, const Stream& stream) const {
  std::byte* host = host_.host().data() + chunk.offset;
  std::byte* device = device_->device() + chunk.offset;
  if (h2d_) return stream.copy_to_device(device, host, chunk.bytes);
  stream.copy_to_host(host, device, chunk.bytes);
}

void OneWay::prepare_check() const {
  if (!h2d_) device_->load();
  poison(target());
}

void OneWay::verify() const { verify_contents(target(), pattern(seed_)); }

}  // namespace cumem
