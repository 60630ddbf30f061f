#pragma once

#include "bench/routes/route.h"

namespace cumem {

// The kernel on device arrays whose inputs the caller fills, and the copy back.
class MirrorRoute : public Route {
 public:
  MirrorRoute(const Rig& rig, const Work& work) : Route(rig, work), mirror_(mirror()) {}

  [[nodiscard]] std::byte* device_input(std::size_t index) const {
    return mirror_.inputs.at(index);
  }

  void run() override {
    launch(mirror_, kernels::Reach::kDevice);
    fetch_output(mirror_.output);
  }

 private:
  Operands mirror_;
};

class CopyRoute : public MirrorRoute {
 public:
  using MirrorRoute::MirrorRoute;

  void run() override {
    for (std::size_t i = 0; i < arrays().inputs.size(); ++i) {
      stream().copy_to_device(device_input(i), arrays().inputs[i]->host().data(), arrays().bytes);
    }
    MirrorRoute::run();
  }
};

class CopyTransfer : public Race {
 public:
  CopyTransfer(const Rig& rig, const Transfer& transfer) : Race(rig), transfer_(transfer) {}

  void run() override {
    if (const auto& leg = transfer_.inward) {
      stream().copy_to_device(leg->device->device(), leg->host->host().data(), transfer_.bytes);
    }
    if (const auto& leg = transfer_.outward) {
      outward_stream_.copy_to_host(leg->host->host().data(), leg->device->device(),
                                   transfer_.bytes);
      outward_stream_.synchronize();
    }
    if (transfer_.inward) stream().synchronize();
  }

 private:
  Transfer transfer_;
  Stream outward_stream_;
};

}  // namespace cumem
