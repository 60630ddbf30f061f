#include "memory/host_limits.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include "memory/system_files.h"

namespace cumem {
namespace {

namespace fs = std::filesystem;

// This process's cgroup folders and their ancestors, innermost first, in version 1 and 2.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream membership(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(membership, id, ':') &&
                                           std::getline(membership, controllers, ':') &&
                                           std::getline(membership, group);) {
    fs::path mount = root / "sys/fs/cgroup";
    if (!controllers.empty()) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      mount /= controller;
    }
    for (fs::path inner = fs::path(group).relative_path();; inner = inner.parent_path()) {
      folders.push_back(mount / inner);
      if (inner.empty()) break;
    }
  }
  return folders;
}

std::optional<std::int64_t> read_either(const fs::path& folder, const char* v2, const char* v1) {
  const auto value = read_number(folder / v2);
  return value ? value : read_number(folder / v1);
}

std::optional<std::int64_t> memory_charged(const fs::path& folder) {
  return read_either(folder, "memory.current", "memory.usage_in_bytes");
}

// Past memory.high a process is stalled to reclaim. In version 1 a container cannot see the folders
// of its ancestors, but memory.stat has their limit.
std::optional<std::int64_t> memory_limit(const fs::path& folder) {
  std::optional<std::int64_t> lowest;
  for (const auto& limit : {read_either(folder, "memory.max", "memory.limit_in_bytes"),
                            read_number(folder / "memory.high"),
                            read_quantity(folder / "memory.stat", "hierarchical_memory_limit")}) {
    if (limit) lowest = std::min(*limit, lowest.value_or(*limit));
  }
  return lowest;
}

// In version 1 the charge includes the groups below, and only the "total_" figures do too.
std::int64_t page_cache(const fs::path& folder) {
  const auto quantity = [stat = folder / "memory.stat"](const std::string& name) {
    const auto total = read_quantity(stat, "total_" + name);
    return total ? *total : read_quantity(stat, name).value_or(0);
  };
  return quantity("inactive_file") + quantity("active_file");
}

std::optional<std::int64_t> cpu_quota(const fs::path& folder) {
  std::int64_t quota = read_number(folder / "cpu.cfs_quota_us").value_or(0);
  std::int64_t period = read_number(folder / "cpu.cfs_period_us").value_or(0);
  if (const auto line = read_first_line(folder / "cpu.max")) {
    std::istringstream(*line) >> quota >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::max<std::int64_t>(1, quota / period);
}

}  // namespace

int usable_cpus(const fs::path& root) {
  cpu_set_t mask;
  std::int64_t cpus = sched_getaffinity(0, sizeof mask, &mask) == 0
                          ? CPU_COUNT(&mask)
                          : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    cpus = std::min(cpus, cpu_quota(folder).value_or(cpus));
  }
  return static_cast<int>(cpus);
}

std::size_t last_level_cache_bytes(const fs::path& root) {
  std::int64_t largest_kib = 0;
  std::error_code absent;
  for (const auto& cache :
       fs::directory_iterator(root / "sys/devices/system/cpu/cpu0/cache", absent)) {
    largest_kib = std::max(largest_kib, read_number(cache.path() / "size").value_or(0));
  }
  return static_cast<std::size_t>(largest_kib) * 1024;
}

std::size_t total_host_bytes(const fs::path& root) {
  std::int64_t total = read_quantity(root / "proc/meminfo", "MemTotal")
                           .value_or(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    total = std::min(total, memory_limit(folder).value_or(total));
  }
  return static_cast<std::size_t>(total);
}

std::size_t available_host_bytes(const fs::path& root) {
  std::int64_t available = read_quantity(root / "proc/meminfo", "MemAvailable")
                               .value_or(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    const auto limit = memory_limit(folder);
    if (!limit) continue;
    const std::int64_t used =
        std::max<std::int64_t>(0, memory_charged(folder).value_or(0) - page_cache(folder));
    available = std::min(available, *limit - used);
  }
  return static_cast<std::size_t>(std::max<std::int64_t>(0, available));
}

std::optional<std::int64_t> cgroup_memory_bytes(const fs::path& root) {
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    if (const auto charged = memory_charged(folder)) return charged;
  }
  return std::nullopt;
}

}  // namespace cumem
