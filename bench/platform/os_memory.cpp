#include "bench/platform/os_memory.h"

#include "memory/host_limits.h"
#include "memory/mapping.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

Counters read_figures() {
  Counters figures;
  const auto keep = [&figures](const char* name, std::optional<std::int64_t> bytes) {
    if (bytes) figures[name] = static_cast<double>(*bytes);
  };
  keep("vm_lck", read_quantity("/proc/self/status", "VmLck"));
  keep("vm_pin", read_quantity("/proc/self/status", "VmPin"));
  keep("rss_anon", read_quantity("/proc/self/status", "RssAnon"));
  keep("rss_file", read_quantity("/proc/self/status", "RssFile"));
  keep("rss_shmem", read_quantity("/proc/self/status", "RssShmem"));
  keep("mlocked", read_quantity("/proc/meminfo", "Mlocked"));
  keep("cgroup", cgroup_memory_bytes());
  const auto acquired = read_quantity("/proc/vmstat", "nr_foll_pin_acquired");
  const auto released = read_quantity("/proc/vmstat", "nr_foll_pin_released");
  if (acquired && released) {
    keep("pinned", (*acquired - *released) * static_cast<std::int64_t>(page_bytes()));
  }
  return figures;
}

}  // namespace

OsMemory::OsMemory() : before_(read_figures()) {}

Counters OsMemory::growth() const {
  Counters change;
  for (const auto& [name, now] : read_figures()) {
    if (before_.contains(name)) change[name] = now - before_.at(name);
  }
  return change;
}

double own_bytes(Counters growth) { return growth["rss_anon"] + growth["rss_shmem"]; }

}  // namespace cumem
