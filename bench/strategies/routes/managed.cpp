#include "memory/managed.h"
#include "bench/strategies/routes/kinds.h"

namespace cumem {
namespace {

constexpr std::string_view kLaunchInPlace = "launch the kernel on the managed pointers";

class MigratingRoute : public Route {
 public:
  using Route::Route;

  void reset() override {
    for (const Buffer* array : arrays().all()) return_to_host(*array, gpu());
  }
};

class FaultRoute : public MigratingRoute {
 public:
  using MigratingRoute::MigratingRoute;

  // The driver takes a page that faults back and forth within half a millisecond for thrashing,
  // and then holds a later fault back. A move on request makes it forget.
  void reset() override {
    constexpr std::size_t kMostThatThrashes = 16 * kMiB;
    if (arrays().output->size() <= kMostThatThrashes &&
        gpu().info().has(Capability::kConcurrentManagedAccess)) {
      prefetch(arrays().output->host(), gpu().info().ordinal, stream());
    }
    MigratingRoute::reset();
  }

  void run() override {
    launch(in_place(), kernels::Reach::kDevice);
    stream().synchronize();
    read_each_page(arrays().output->host());
  }
};

class PrefetchRoute : public MigratingRoute {
 public:
  using MigratingRoute::MigratingRoute;

  void run() override {
    for (const Buffer* array : arrays().all()) {
      prefetch(array->host(), gpu().info().ordinal, stream());
    }
    launch(in_place(), kernels::Reach::kDevice);
    prefetch(arrays().output->host(), kCpu, stream());
    stream().synchronize();
  }
};

class AdvisedRoute : public Route {
 public:
  AdvisedRoute(const Machine& machine, const KernelCall& call) : Route(machine, call) {
    for (const Buffer* array : arrays().all()) {
      advise_in_place(array->host(), gpu().info().ordinal);
    }
  }

  void run() override {
    launch(in_place(), kernels::Reach::kLink);
    stream().synchronize();
  }
};

}  // namespace

RouteKind fault_route() {
  return {.name = "fault",
          .title = "Migrated on demand",
          .also_called = {"on demand", "page fault", "migration"},
          .summary = "No call moves the pages: they migrate to whichever processor uses them.",
          .batch = {kLaunchInPlace, calls::kWait,
                    "read the output on the CPU, which brings its pages back"},
          .make = make_route<FaultRoute>,
          .migrates = true};
}

RouteKind prefetch_route() {
  return {.name = "prefetch",
          .title = "Prefetched",
          .also_called = {"cudaMemPrefetch"},
          .summary = "cudaMemPrefetchAsync moves every array in and the output back.",
          .batch = {calls::kPrefetchIn, calls::kLaunch,
                    "cudaMemPrefetchAsync the output to the host", calls::kWait},
          .make = make_route<PrefetchRoute>,
          .needs = {Capability::kConcurrentManagedAccess},
          .migrates = true};
}

RouteKind advised_route() {
  return {.name = "advised",
          .title = "Advised to stay on the host",
          .also_called = {"cudaMemAdvise", "preferred location"},
          .summary = "Managed pages stay on the host, and the kernel reads and writes them there.",
          .setup = {calls::kPreferHost, calls::kAccessedByDevice},
          .batch = {kLaunchInPlace, calls::kWait},
          .make = make_route<AdvisedRoute>,
          .needs = {Capability::kConcurrentManagedAccess},
          .passes_on_device = false};
}

}  // namespace cumem
