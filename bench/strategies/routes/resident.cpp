#include "bench/strategies/route_kind.h"
#include "memory/managed.h"

namespace cumem {
namespace {

class ResidentRoute : public Route {
 public:
  using Route::Route;

  // Memory that the CPU sees as well is managed, and checking it brings it to the host.
  void reset(const Arrays& host) override {
    for (const Buffer* array : host.all()) {
      if (!array->host().empty()) prefetch(array->host(), device(), stream());
    }
    stream().synchronize();
  }

  void enqueue(const Arrays& host) override { launch_on(host, kernels::Reach::kDevice); }
};

RouteKind resident_route() {
  return {.name = "resident",
          .title = "Already on the GPU",
          .summary = "The data is on the GPU already and stays there.",
          .enqueue = {calls::kLaunch},
          .make = make_route<ResidentRoute>,
          .crosses_link = false};
}

const RegisterRoute kResidentRoute{resident_route};

}  // namespace
}  // namespace cumem
