#include "memory/managed.h"
#include "bench/strategies/route_kind.h"

namespace cumem {
namespace {

constexpr std::string_view kLaunchManaged = "launch the kernel on the managed pointers";

class MigratingRoute : public Route {
 public:
  using Route::Route;

  void reset(const Arrays& host) override {
    for (const Buffer* array : host.all()) return_to_host(*array, spec().gpu);
  }
};

class FaultRoute : public MigratingRoute {
 public:
  using MigratingRoute::MigratingRoute;

  void enqueue(const Arrays& host) override { launch_on(host, kernels::Reach::kDevice); }

  void wait(const Arrays& host) override {
    stream().synchronize();
    if (host.output != nullptr) read_each_page(host.output->host());
  }

  // The driver takes a page that faults back and forth within half a millisecond for thrashing,
  // and then holds a later fault back. A prefetch makes it forget.
  void reset(const Arrays& host) override {
    constexpr std::size_t kMostThatThrashes = 16 * kMiB;
    if (host.output->size() <= kMostThatThrashes &&
        spec().gpu.info().has(Capability::kConcurrentManagedAccess)) {
      prefetch(host.output->host(), device(), stream());
    }
    MigratingRoute::reset(host);
  }
};

class PrefetchRoute : public MigratingRoute {
 public:
  using MigratingRoute::MigratingRoute;

  void enqueue(const Arrays& host) override {
    for (const Buffer* array : host.all()) prefetch(array->host(), device(), stream());
    launch_on(host, kernels::Reach::kDevice);
    if (host.output != nullptr) prefetch(host.output->host(), kCpu, stream());
  }
};

class AdvisedRoute : public Route {
 public:
  using Route::Route;

  void prepare(Buffer& array) override { advise_zero_copy(array.host(), device()); }
  void enqueue(const Arrays& host) override { launch_on(host, kernels::Reach::kLink); }
};

RouteKind fault_route() {
  return {.name = "fault",
          .title = "Migrated on demand",
          .also_called = {"on demand", "page fault", "migration"},
          .summary = "No call moves the pages: they migrate to whichever processor uses them.",
          .enqueue = {kLaunchManaged},
          .wait = {calls::kWait, calls::kFaultOutput},
          .make = make_route<FaultRoute>,
          .effort = 0,
          .migrates = true};
}

RouteKind prefetch_route() {
  return {.name = "prefetch",
          .title = "Prefetched",
          .also_called = {"cudaMemPrefetch"},
          .summary = "cudaMemPrefetchAsync moves every array in and the output back.",
          .enqueue = {calls::kPrefetchIn, kLaunchManaged, calls::kPrefetchOutput},
          .make = make_route<PrefetchRoute>,
          .needs = {Capability::kConcurrentManagedAccess},
          .effort = 1,
          .migrates = true};
}

RouteKind advised_route() {
  return {.name = "advised",
          .title = "Advised to stay on the host",
          .also_called = {"cudaMemAdvise", "preferred location"},
          .summary = "Managed pages stay on the host, and the kernel reads and writes them there.",
          .setup = {calls::kPreferHost, calls::kAccessedByDevice},
          .enqueue = {kLaunchManaged},
          .make = make_route<AdvisedRoute>,
          .needs = {Capability::kConcurrentManagedAccess},
          .effort = 2,
          .passes_on_device = false};
}

const RegisterRoute kManagedRoutes{fault_route, prefetch_route, advised_route};

}  // namespace
}  // namespace cumem
