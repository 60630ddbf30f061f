#include "bench/doctor/question.h"
#include "bench/platform/blocker.h"
#include "bench/platform/stopwatch.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::size_t kArrayBytes = 4 * kMiB;
constexpr double kKernelSeconds = 0.1;

Experiment release_during_kernel(const std::string& name, const std::string& call) {
  const MemoryKind& memory = memory_named(name);
  const auto run = [&memory, call](Machine& machine) -> Observation {
    machine.admit(memory.demand(kArrayBytes));
    BufferSpec spec = spec_for(machine, kArrayBytes);
    spec.keep_pool_warm = true;
    const std::unique_ptr<Buffer> buffer = memory.make(spec);
    const Blocker blocker;
    buffer->acquire();
    const double idle = seconds_of([&] { buffer->release(); });
    buffer->acquire();
    blocker.start(kKernelSeconds);
    const double busy = seconds_of([&] { buffer->release(); });
    check_release();
    const bool waited = !blocker.running();
    blocker.wait();
    return {waited ? "waits" : "returns",
            !waited,
            call + " took " + format_seconds(busy) + " during a kernel of " +
                format_seconds(kKernelSeconds) + ", " + format_seconds(idle) + " when idle",
            {{"call_seconds", busy}, {"idle_seconds", idle}, {"blocker_seconds", kKernelSeconds}}};
  };
  return {name, memory.needs, run};
}

Answer conclude(const Observations& found, const DeviceInfo& /*device*/) {
  if (found.is("host_alloc", "returns")) {
    return {"It does not wait on this machine.", "This driver unmaps without idling the device.",
            "Do not rely on that: CUDA allows the call to synchronise."};
  }
  if (!found.is("host_alloc", "waits")) return undecided(found.at("host_alloc"));
  const bool pool_returns = found.is("host_pool", "returns");
  return {std::string("It waits for all work on the device. ") +
              (pool_returns ? "cudaFreeAsync into a host pool does not."
                            : "No host pool that frees without waiting was found."),
          "The call removes the pages from the GPU's address space. The driver cannot know which "
          "kernels hold a pointer to them, so it lets all of them end first.",
          pool_returns ? "Keep pinned buffers and use them again, or take them from a "
                         "stream-ordered host pool (cudaMallocFromPoolAsync, cudaFreeAsync)."
                       : "Keep pinned buffers and use them again; free them when the GPU is idle."};
}

}  // namespace

Question free_stall_question() {
  return {"free_stall",
          "Why does cudaFreeHost wait for a kernel that never uses that memory?",
          {release_during_kernel("host_alloc", "cudaFreeHost"),
           release_during_kernel("register_anon", "cudaHostUnregister"),
           release_during_kernel("host_pool", "cudaFreeAsync")},
          conclude};
}

}  // namespace cumem
