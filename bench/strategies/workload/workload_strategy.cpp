#include "bench/strategies/workload/workload_strategy.h"

#include <algorithm>

#include "bench/platform/text.h"
#include "bench/strategies/route_kind.h"
#include "bench/strategies/workload/optional_calls.h"

namespace cumem {
namespace {

constexpr std::string_view kOwnStream =
    "for each batch in flight: cudaStreamCreateWithFlags a non-blocking stream, and all that "
    "follows";
constexpr std::string_view kMakeCopier = "cumem::Copier copier, one for all threads";

void append(Calls& calls, const Calls& more) {
  calls.insert(calls.end(), more.begin(), more.end());
}

// What is done for a host array: once, when it is got, and when it is let go.
struct ArrayCalls {
  Calls once = {};
  Calls get = {};
  Calls release = {};
};

ArrayCalls array_calls(const MemoryKind& memory, bool adopts) {
  if (adopts && !memory.pinned) return {};
  if (adopts) return {.get = {calls::kRegister}, .release = {calls::kUnregister}};
  if (!memory.pooled) return {.get = memory.get, .release = memory.release};
  // The pool is made once, and stays warm.
  const auto allocation = std::ranges::find_if(
      memory.get, [](std::string_view call) { return call.starts_with("cudaMallocFromPool"); });
  return {.once = Calls(memory.get.begin(), allocation),
          .get = Calls(allocation, memory.get.end()),
          .release = {"cudaFreeAsync(p, stream)"}};
}

WorkloadStrategy from_memory(Source source, bool new_buffers, std::string_view memory_name,
                             std::string_view route_name) {
  const MemoryKind& memory = memory_named(memory_name);
  const RouteKind& words = route_named(route_name);
  const BatchRouteKind& route = batch_route_named(route_name);
  const bool adopts = source == Source::kPageable && memory.adopt;
  const bool bounces = source == Source::kPageable && !adopts;
  const bool renews = new_buffers && !bounces;
  const bool needs_hmm = memory.on_heap && !words.passes_on_device;

  const std::string_view holding = bounces                   ? "Through a cudaHostAlloc buffer"
                                   : adopts && memory.pinned ? "cudaHostRegister (heap)"
                                                             : memory.title;
  WorkloadStrategy strategy{
      .name = fmt::format("{}/{}", memory_name, route_name),
      .title = fmt::format("{}, {}", holding, lower_case(words.title)),
      .source = source,
      .new_buffers = new_buffers,
      .needs = memory.needs + words.needs +
               (needs_hmm ? Needs{Capability::kPageableMemoryAccess} : Needs{}),
      .baseline = memory.on_heap && route_name == "copy",
      .stalls = renews && !memory.on_heap && !memory.pooled,
      .splits = route.splits,
      .in_place = !words.passes_on_device,
      .uses_copier = route.uses_copier};

  ArrayCalls array = array_calls(memory, adopts);
  append(array.get,
         needs_hmm ? Calls{calls::kPreferHost, calls::kAccessedByDevice} : route.prepare);
  if (route.uses_copier) strategy.setup.push_back(kMakeCopier);
  strategy.setup.push_back(kOwnStream);
  append(strategy.setup, route.setup);
  append(strategy.setup, array.once);
  append(renews ? strategy.batch : strategy.setup, array.get);
  if (source == Source::kAny) strategy.batch.push_back(calls::kWriteInput);
  if (bounces) strategy.batch.push_back(calls::kBounceInput);
  append(strategy.batch, route.batch);
  if (bounces) strategy.batch.push_back(calls::kBounceOutput);
  strategy.batch.push_back(calls::kReadOutput);
  if (renews) append(strategy.batch, array.release);

  strategy.demand = [&memory, &route, bounces](const Workload& workload, std::size_t) {
    const Demand arrays = memory.demand(workload.in_bytes) + memory.demand(workload.out_bytes);
    return LaneDemand{arrays + Demand{.host = bounces ? workload.bytes() : 0,
                                      .device = route.mirrors_arrays ? workload.bytes() : 0},
                      memory.pinned ? arrays.host : 0};
  };
  strategy.make = [&memory, &route](const LaneSpec& spec, unsigned seed) {
    return memory_lane(spec, memory, route, seed);
  };
  return strategy;
}

struct FileLoading {
  std::string_view name;
  std::string_view title;
  Loading loading;
  Calls calls;
  Needs needs = {};
};

std::vector<FileLoading> file_loadings() {
  constexpr std::string_view kCopy = "cudaMemcpyAsync it to the device, then cudaStreamSynchronize";
  return {{"mmap_copy",
           "Mapped and copied",
           Loading::kMapped,
           {calls::kMapReadOnly, calls::kPopulateRead, kCopy, calls::kUnmap}},
          {"pread_staged",
           "Read through a ring",
           Loading::kCopier,
           {"copier.load(device_in, size, files, stream)"},
           {Capability::kHostRegister}},
          {"read_pinned",
           "Read into a pinned buffer and copied",
           Loading::kReadPinned,
           {"pread the next 64 MiB into p, split over a few threads", kCopy}},
          {"mmap_register",
           "Mapped, registered and copied",
           Loading::kRegistered,
           {calls::kMapReadOnly, calls::kNeverPrivate, calls::kPopulateRead,
            calls::kRegisterReadOnly, kCopy, calls::kUnregister, calls::kUnmap},
           {Capability::kHostRegister, Capability::kHostRegisterReadOnly}}};
}

WorkloadStrategy from_files(bool new_buffers, const FileLoading& how) {
  const Loading loading = how.loading;
  const bool baseline = loading == Loading::kMapped;
  const bool has_window = loading == Loading::kReadPinned;
  const bool pins_file = loading == Loading::kRegistered;
  const MemoryKind& output = memory_named(baseline ? "pageable" : "host_alloc");
  WorkloadStrategy strategy{.name = fmt::format("file/{}", how.name),
                            .title = std::string(how.title),
                            .source = Source::kFile,
                            .new_buffers = new_buffers,
                            .needs = how.needs + output.needs,
                            .baseline = baseline,
                            .stalls = pins_file || (has_window && new_buffers),
                            .uses_copier = loading == Loading::kCopier};
  if (strategy.uses_copier) strategy.setup.push_back(kMakeCopier);
  strategy.setup.push_back(kOwnStream);
  append(strategy.setup, batch_route_named("copy").setup);
  if (!baseline) strategy.setup.push_back(calls::kPinOutput);
  if (has_window) {
    (new_buffers ? strategy.batch : strategy.setup)
        .emplace_back("cudaHostAlloc(&p, 64 MiB, cudaHostAllocMapped)");
  }
  if (!strategy.uses_copier) strategy.batch.emplace_back("open each file in turn");
  append(strategy.batch, how.calls);
  append(strategy.batch, {calls::kLaunch, calls::kCopyOutput, calls::kWait, calls::kReadOutput});
  if (has_window && new_buffers) strategy.batch.emplace_back("cudaFreeHost(p)");

  strategy.demand = [=](const Workload& workload, std::size_t file_bytes) {
    const std::size_t input = pins_file    ? file_bytes
                              : has_window ? std::min(workload.in_bytes, kReadWindowBytes)
                                           : 0;
    return LaneDemand{{.host = input + workload.out_bytes, .device = workload.bytes()},
                      input + (baseline ? 0 : workload.out_bytes)};
  };
  strategy.make = [loading, &output](const LaneSpec& spec, unsigned /*seed*/) {
    return file_lane(spec, loading, output);
  };
  return strategy;
}

std::vector<WorkloadStrategy> every_workload_strategy() {
  std::vector<WorkloadStrategy> all;
  for (const bool new_buffers : {false, true}) {
    const auto add = [&](Source source, std::string_view memory, const Calls& routes) {
      for (const std::string_view route : routes) {
        all.push_back(from_memory(source, new_buffers, memory, route));
      }
    };
    add(Source::kAny, "pageable", {"copy"});
    add(Source::kAny, "host_alloc", {"copy", "zero_copy"});
    add(Source::kAny, "pageable", {"zero_copy", "staged"});
    add(Source::kAny, "managed_global", {"fault", "prefetch", "advised"});
    if (new_buffers) add(Source::kAny, "host_pool", {"copy", "zero_copy"});
    add(Source::kAny, "register_huge", {"copy", "zero_copy"});
    add(Source::kAny, "host_alloc", {"pipelined"});

    add(Source::kPageable, "pageable", {"copy", "staged"});
    add(Source::kPageable, "register_anon", {"copy", "zero_copy"});
    add(Source::kPageable, "host_alloc", {"copy", "zero_copy"});
    add(Source::kPageable, "pageable", {"zero_copy"});
    add(Source::kPageable, "register_anon", {"pipelined"});
    add(Source::kPageable, "host_alloc", {"pipelined"});

    for (const FileLoading& how : file_loadings()) all.push_back(from_files(new_buffers, how));
  }
  return all;
}

}  // namespace

std::span<const WorkloadStrategy> workload_strategies() {
  static const std::vector<WorkloadStrategy> strategies = every_workload_strategy();
  return strategies;
}

}  // namespace cumem
