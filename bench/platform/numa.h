#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cumem {

bool numa_node_exists(int node);
std::optional<int> numa_node_of_pci_device(const std::string& address);

// "0-3,8" as sysfs writes it.
std::vector<int> parse_cpu_list(const std::string& list);

// Keeps the calling thread, and threads that it starts, on the node's memory and on those of its
// CPUs that they may use. False if the system refuses, as many containers do.
bool move_to_numa_node(int node);

}  // namespace cumem
