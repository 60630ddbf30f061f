#include "bench/doctor/question.h"
#include "bench/platform/os_memory.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::size_t kArrayBytes = 64 * kMiB;
// Enough for the control, and within the usual RLIMIT_MEMLOCK of 8 MiB.
constexpr std::size_t kControlBytes = 4 * kMiB;

Observation observe(Buffer& buffer) {
  const OsMemory os;
  buffer.acquire();
  Counters growth = os.growth();

  Observation observation{.figures = {{"asked_bytes", static_cast<double>(buffer.size())}}};
  for (const auto& [figure, bytes] : growth)
    observation.figures["held_" + figure + "_bytes"] = bytes;
  const bool counts_pins = growth.contains("pinned");
  const auto shows = [&](const char* figure) {
    return growth[figure] > 0.9 * static_cast<double>(buffer.size());
  };
  const auto shown = [&](const char* label, const char* figure) {
    return std::string(", ") + label + " " + format_bytes(growth[figure]);
  };
  std::string resident = shown("RssAnon", "rss_anon");
  if (shows("rss_shmem")) resident = shown("RssShmem", "rss_shmem");
  if (shows("rss_file")) resident = shown("RssFile", "rss_file");
  observation.detail = "asked " + format_bytes(static_cast<double>(buffer.size())) +
                       shown("VmLck", "vm_lck") + shown("Mlocked", "mlocked") +
                       (counts_pins ? shown("pinned pages", "pinned") : "") + resident;
  observation.good = shows("vm_lck") || shows("pinned");
  observation.outcome = shows("vm_lck") ? "mlocked" : shows("pinned") ? "pinned" : "not_visible";
  return observation;
}

Experiment observe_kind(const std::string& name) {
  const MemoryKind& memory = memory_named(name);
  return {name, memory.needs, [&memory](Machine& machine) {
            machine.admit(memory.demand(kArrayBytes));
            return observe(*memory.make(spec_for(machine, kArrayBytes)));
          }};
}

Answer conclude(const Observations& found, const DeviceInfo& device) {
  const std::string count_it =
      "Count pinned memory yourself: ulimit -l does not limit it, and it cannot be swapped out.";
  if (device.has(Capability::kUsesHostPageTables)) {
    return {"Registered memory is not, on this machine.",
            "The GPU uses the host's page tables, so cudaHostRegister only faults pages in.",
            "Use mlock if the pages must stay in RAM. The GPU does not need that."};
  }
  if (found.is("host_alloc", "mlocked")) {
    return {"Yes, and here VmLck shows it.", "This driver accounts its pins as locked memory.",
            "Watch VmLck in /proc/PID/status."};
  }
  const std::string why =
      "The driver pins pages by holding a reference to each, which keeps them in RAM and unmoved. "
      "VmLck and Mlocked count only memory that mlock has locked.";
  if (found.is("host_alloc", "pinned") || found.is("register_anon", "pinned")) {
    const std::string exception =
        found.is("host_pool", "not_visible")
            ? "A host pool's pages are the driver's own, and show only as resident memory. "
            : "";
    return {"Yes. It shows as pinned pages, not as locked ones.", why,
            "Watch nr_foll_pin_acquired minus nr_foll_pin_released in /proc/vmstat, which count "
            "pages for the whole system. " +
                exception + count_it};
  }
  if (!found.is("host_alloc", "not_visible")) return undecided(found.at("host_alloc"));
  return {"CUDA reports it as pinned, but no counter in Linux shows that.", why, count_it};
}

}  // namespace

Question pinning_question() {
  const auto control = [](Machine& machine) {
    machine.admit({.host = kControlBytes});
    return observe(*mlock_control().make(spec_for(machine, kControlBytes)));
  };
  return {"pinning",
          "Is pinned memory really locked, when VmLck and Mlocked stay at 0?",
          {observe_kind("host_alloc"),
           observe_kind("register_anon"),
           observe_kind("host_pool"),
           {"mlock", {}, control}},
          conclude};
}

}  // namespace cumem
