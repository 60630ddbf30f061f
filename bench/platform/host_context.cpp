#include "bench/platform/host_context.h"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "bench/platform/text.h"
#include "memory/host_limits.h"
#include "memory/mapping.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

// The cores of machines that have NVIDIA GPUs, by implementer and part.
std::string arm_core_name(const std::string& implementer, const std::string& part) {
  static const std::map<std::string, std::string> names = {
      {"0x41 0xd0c", "Arm Neoverse N1"},  {"0x41 0xd40", "Arm Neoverse V1"},
      {"0x41 0xd42", "Arm Cortex-A78AE"}, {"0x41 0xd49", "Arm Neoverse N2"},
      {"0x41 0xd4f", "Arm Neoverse V2"},  {"0x41 0xd83", "Arm Neoverse V3AE"},
      {"0x41 0xd84", "Arm Neoverse V3"},  {"0x41 0xd85", "Arm Cortex-X925"},
      {"0x41 0xd87", "Arm Cortex-A725"},  {"0x4e 0x004", "NVIDIA Carmel"}};
  const auto found = names.find(implementer + " " + part);
  return found != names.end() ? found->second
                              : fmt::format("Arm implementer {} part {}", implementer, part);
}

// On aarch64 "model name" is absent, or only says ARMv8, and the cores may be of several kinds.
std::string cpu_name(const std::filesystem::path& cpuinfo) {
  std::set<std::string> cores;
  std::string implementer;
  std::ifstream file(cpuinfo);
  for (std::string line; std::getline(file, line);) {
    const std::string last_word = line.substr(line.rfind(' ') + 1);
    if (line.starts_with("CPU implementer")) implementer = last_word;
    if (line.starts_with("CPU part")) cores.insert(arm_core_name(implementer, last_word));
  }
  if (cores.empty()) return read_field(cpuinfo, "model name").value_or(kUnknown);
  return joined({cores.begin(), cores.end()}, " and ");
}

// The word in brackets in "always [madvise] never".
std::optional<std::string> chosen_mode(const std::filesystem::path& file) {
  const std::string modes = read_first_line(file).value_or("");
  const std::size_t open = modes.find('[');
  if (open == std::string::npos) return std::nullopt;
  return modes.substr(open + 1, modes.find(']') - open - 1);
}

// Since Linux 6.8 each size has a mode of its own, which overrides the general one.
std::string huge_page_mode(const std::filesystem::path& folder, std::int64_t bytes) {
  const auto own = chosen_mode(folder / fmt::format("hugepages-{}kB/enabled", bytes / 1024));
  return own && *own != "inherit" ? *own : chosen_mode(folder / "enabled").value_or(kUnknown);
}

// A fixed list, as the rest of the environment can hold secrets and results get shared.
std::string variables_that_change_times() {
  static constexpr std::array kNames = {"CUDA_AUTO_BOOST",
                                        "CUDA_CACHE_DISABLE",
                                        "CUDA_DEVICE_MAX_CONNECTIONS",
                                        "CUDA_DEVICE_MAX_COPY_CONNECTIONS",
                                        "CUDA_DEVICE_ORDER",
                                        "CUDA_DISABLE_PERF_BOOST",
                                        "CUDA_FORCE_PTX_JIT",
                                        "CUDA_INJECTION64_PATH",
                                        "CUDA_LAUNCH_BLOCKING",
                                        "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                                        "CUDA_MODULE_DATA_LOADING",
                                        "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
                                        "CUDA_MPS_PIPE_DIRECTORY",
                                        "CUDA_SCALE_LAUNCH_QUEUES",
                                        "CUDA_VISIBLE_DEVICES",
                                        "GLIBC_TUNABLES",
                                        "LD_PRELOAD",
                                        "MALLOC_ARENA_MAX",
                                        "MALLOC_PERTURB_",
                                        "MALLOC_TOP_PAD_",
                                        "MALLOC_TRIM_THRESHOLD_"};
  std::vector<std::string> set;
  for (const char* name : kNames) {
    if (const char* value = std::getenv(name)) set.push_back(fmt::format("{}={}", name, value));
  }
  return set.empty() ? "none" : joined(set, " ");
}

}  // namespace

std::string number_or_unknown(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : kUnknown;
}

std::string nodes_or_unknown(const Nodes& nodes) {
  std::vector<std::string> numbers;
  for (const int node : nodes) numbers.push_back(std::to_string(node));
  return nodes.empty() ? kUnknown : joined(numbers, ",");
}

Context host_context(const std::filesystem::path& root) {
  utsname system{};
  const bool named = uname(&system) == 0;
  const std::filesystem::path huge_pages = root / "sys/kernel/mm/transparent_hugepage";
  const auto huge_page_bytes = read_number(huge_pages / "hpage_pmd_size");
  Nodes cpu_nodes;
  for (const auto& [node, cpus] : read_numa_view(root).cpus_by_node) cpu_nodes.insert(node);
  return {{"cumem_kernel_release", named ? system.release : kUnknown},
          {"cumem_cpu_name", cpu_name(root / "proc/cpuinfo")},
          {"cumem_environment", variables_that_change_times()},
          {"cumem_usable_cpus", std::to_string(usable_cpus(root))},
          {"cumem_cpu_numa_node", nodes_or_unknown(cpu_nodes)},
          {"cumem_numa_nodes", nodes_or_unknown(usable_numa_nodes(root))},
          {"cumem_host_memory_bytes", std::to_string(total_host_bytes(root))},
          {"cumem_page_bytes", std::to_string(page_bytes())},
          {"cumem_huge_page_bytes", number_or_unknown(huge_page_bytes)},
          {"cumem_huge_pages", huge_page_mode(huge_pages, huge_page_bytes.value_or(0))}};
}

}  // namespace cumem
