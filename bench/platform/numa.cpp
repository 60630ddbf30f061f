#include "bench/platform/numa.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "bench/platform/text.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

std::filesystem::path node_folder(int node) {
  return "/sys/devices/system/node/node" + std::to_string(node);
}

bool move_to_cpus_of(int node) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (const int cpu :
       parse_cpu_list(read_first_line(node_folder(node) / "cpulist").value_or(""))) {
    if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &chosen);
  }
  return CPU_COUNT(&chosen) > 0 && sched_setaffinity(0, sizeof chosen, &chosen) == 0;
}

bool prefer_memory_of(int node) {
  constexpr int kWordBits = sizeof(unsigned long) * CHAR_BIT;
  std::vector<unsigned long> mask(node / kWordBits + 2);
  mask[node / kWordBits] = 1UL << static_cast<unsigned>(node % kWordBits);
  return syscall(SYS_set_mempolicy, MPOL_PREFERRED, mask.data(), mask.size() * kWordBits) == 0;
}

}  // namespace

// A kernel built without NUMA has one node and no folder for it.
bool numa_node_exists(int node) { return node == 0 || std::filesystem::exists(node_folder(node)); }

std::optional<int> numa_node_of_pci_device(const std::string& address) {
  const auto node = read_number("/sys/bus/pci/devices/" + address + "/numa_node");
  if (!node || *node < 0) return std::nullopt;
  return static_cast<int>(*node);
}

std::vector<int> parse_cpu_list(const std::string& list) {
  std::vector<int> cpus;
  for (const std::string& range : split(list, ',')) {
    if (range.empty()) continue;
    const std::vector<std::string> ends = split(range, '-');
    for (int cpu = std::stoi(ends.front()); cpu <= std::stoi(ends.back()); ++cpu) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

bool move_to_numa_node(int node) {
  const bool on_cpus = move_to_cpus_of(node);
  // Pages go to the node that first touches them, so either is enough to place memory.
  return prefer_memory_of(node) || on_cpus;
}

}  // namespace cumem
