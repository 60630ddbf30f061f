#pragma once

#include "bench/strategies/route_kind.h"

namespace cumem {

// The kernel runs on a device copy of each array. Routes that copy differently derive from this.
class CopyRoute : public Route {
 public:
  explicit CopyRoute(const RouteSpec& route);

  void enqueue(const Arrays& host) override;
  void wait(const Arrays& host) override;
  [[nodiscard]] std::byte* device_input(std::size_t index) const override {
    return mirror_.inputs.at(index);
  }
  void poison() const override;

 protected:
  [[nodiscard]] const Operands& mirror() const { return mirror_; }

  virtual void copy_in(std::byte* target, Bytes host) const {
    stream().copy_to_device(target, host.data(), host.size());
  }
  virtual void copy_out(Bytes host, std::byte* source) const {
    stream().copy_to_host(host.data(), source, host.size());
  }

 private:
  std::vector<std::pair<DeviceMemory, std::size_t>> memory_;
  Operands mirror_;
};

}  // namespace cumem
