#include "bench/strategies/routes/kinds.h"
#include "memory/managed.h"

namespace cumem {
namespace {

class ResidentRoute : public Route {
 public:
  using Route::Route;

  // Memory that the CPU sees as well is managed, and checking it brings it to the host.
  void reset() override {
    for (const Buffer* array : arrays().all()) {
      if (!array->host().empty()) prefetch(array->host(), gpu().info().ordinal, stream());
    }
    stream().synchronize();
  }

  void run() override {
    launch(in_place(), kernels::Reach::kDevice);
    stream().synchronize();
  }
};

}  // namespace

RouteKind resident_route() {
  return {.name = "resident",
          .title = "Already on the GPU",
          .summary = "The data is on the GPU already and stays there.",
          .batch = {calls::kLaunch, calls::kWait},
          .make = make_route<ResidentRoute>,
          .crosses_link = false};
}

}  // namespace cumem
