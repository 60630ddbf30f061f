#include "bench/platform/gpu_context.h"

#include <algorithm>
#include <array>
#include <future>
#include <thread>

#include "bench/platform/stopwatch.h"
#include "bench/platform/text.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

// An idle GPU slows its PCIe link down to save power, and takes a moment to wake it.
constexpr std::chrono::duration<double> kWakingTime(0.05);

std::filesystem::path pci_folder(const std::string& address, const std::filesystem::path& root) {
  return root / "sys/bus/pci/devices" / address;
}

std::string iommu_mode(const std::string& pci_address) {
  const std::filesystem::path device = pci_folder(pci_address, "/");
  std::error_code unreadable;
  if (!exists(device, unreadable)) return kUnknown;
  if (!exists(device / "iommu_group", unreadable)) return "off";
  return read_first_line(device / "iommu_group/type").value_or("on");
}

// Grace Hopper has a PCIe link too, but only for control.
const char* attachment(const DeviceInfo& device) {
  if (device.has(Capability::kIntegrated)) return "integrated";
  return device.has(Capability::kUsesHostPageTables) ? "coherent" : "pcie";
}

std::string link_or_unknown(const Nvml::Link& link) {
  if (link.generation == 0 || link.width == 0) return kUnknown;
  return fmt::format("Gen{} x{}", link.generation, link.width);
}

// The most that a bridge's port can do. Linux gives the speed as "32.0 GT/s PCIe".
Nvml::Link best_link_of(const std::filesystem::path& bridge) {
  constexpr std::array<std::int64_t, 6> kWholeGigatransfers = {2, 5, 8, 16, 32, 64};
  const auto* const speed =
      std::ranges::find(kWholeGigatransfers, read_number(bridge / "max_link_speed").value_or(0));
  if (speed == kWholeGigatransfers.end()) return {};
  return {static_cast<unsigned>(speed - kWholeGigatransfers.begin() + 1),
          static_cast<unsigned>(read_number(bridge / "max_link_width").value_or(0))};
}

// From the GPU's own slot up to the root port. Linux nests each device's folder in its bridge's.
std::string bridges_above(const std::filesystem::path& device) {
  std::error_code unreadable;
  std::vector<std::string> links;
  for (auto bridge = canonical(device, unreadable).parent_path();
       bridge.has_filename() && exists(bridge / "max_link_speed", unreadable);
       bridge = bridge.parent_path()) {
    links.push_back(link_or_unknown(best_link_of(bridge)));
  }
  return links.empty() ? kUnknown : joined(links, ",");
}

// The kernel gives its first PID namespace a fixed number.
bool sees_every_process(const std::filesystem::path& root) {
  std::error_code without_namespaces;
  const auto own = read_symlink(root / "proc/self/ns/pid", without_namespaces);
  return without_namespaces || own == "pid:[4026531836]";
}

// In a container the driver may list only the container's, so finding no other proves nothing.
std::optional<int> other_processes(const Nvml& nvml, const std::filesystem::path& root) {
  const int listed = nvml.compute_processes().value_or(0);
  if (listed == 0 || (listed == 1 && !sees_every_process(root))) return std::nullopt;
  return listed - 1;
}

// One thread reads NVML while this one keeps PCIe busy.
Context context_during_copies(const Gpu& gpu, const Nvml& nvml) {
  constexpr std::size_t kBytes = 8 * kMiB;
  const PinnedMemory host = allocate_pinned(kBytes);
  const DeviceMemory device = allocate_device(kBytes);
  std::future<Context> reading = std::async(std::launch::async, [&nvml] {
    std::this_thread::sleep_for(kWakingTime);
    return context_of_busy_link(nvml);
  });
  while (reading.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    gpu.stream().copy_to_device(device.get(), host.get(), kBytes);
    gpu.stream().synchronize();
  }
  return reading.get();
}

}  // namespace

Context device_context(const DeviceInfo* device, int gpu_count) {
  const DeviceInfo info = device != nullptr ? *device : DeviceInfo{};
  Context context;
  const auto add = [&](std::string_view key, const std::string& value) {
    context[std::string(key)] = device != nullptr ? value : kUnknown;
  };
  add("cumem_gpu_count", std::to_string(gpu_count));
  add("cumem_gpu_name", info.name);
  add("cumem_gpu_uuid", info.uuid);
  add("cumem_gpu_compute_capability", info.compute_capability);
  add("cumem_gpu_memory_bytes", std::to_string(info.memory_bytes));
  add("cumem_gpu_l2_bytes", std::to_string(info.l2_bytes));
  add("cumem_gpu_copy_engines", std::to_string(info.copy_engines));
  add("cumem_gpu_attachment", attachment(info));
  add("cumem_gpu_numa_node", number_or_unknown(numa_node_of_pci_device(info.pci_address)));
  add("cumem_iommu", iommu_mode(info.pci_address));
  for (const CapabilityInfo& row : capability_table()) {
    add(row.context_key, info.has(row.capability) ? "1" : "0");
  }
  for (const char* key :
       {"cumem_driver_version", "cumem_pcie_link", "cumem_pcie_link_max", "cumem_pcie_link_gpu_max",
        "cumem_pcie_link_under_load", "cumem_pcie_bridges", "cumem_gpu_throttle_reasons",
        "cumem_gpu_other_processes", "cumem_confidential_computing"}) {
    context[key] = kUnknown;
  }
  return context;
}

Context driver_context(const Gpu& gpu) {
  const Nvml nvml(gpu.info().pci_address);
  for (const Stopwatch watch; watch.seconds() < kWakingTime.count();) gpu.empty_l2();
  Context context = context_of_busy_gpu(nvml, gpu.info().pci_address);
  try {
    context.merge(context_during_copies(gpu, nvml));
  } catch (const CudaError&) {
    // Those keys stay unknown. The cases will meet the same error, and report it.
  }
  return context;
}

Context context_of_busy_gpu(const Nvml& nvml, const std::string& pci_address,
                            const std::filesystem::path& root) {
  const Nvml::Link now = nvml.link();  // First, before the PCIe link can fall asleep again.
  // NVML has the card's own generation, but not its own width.
  const auto own_width = read_number(pci_folder(pci_address, root) / "max_link_width");
  const Nvml::Link best = nvml.best_link();
  const Nvml::Link cards{nvml.best_generation_of_card(),
                         static_cast<unsigned>(own_width.value_or(best.width))};
  const std::optional<bool> confidential = nvml.confidential_computing();
  const std::string confidential_mode = confidential.value_or(false) ? "on" : "off";
  return {{"cumem_pcie_link", link_or_unknown(now)},
          {"cumem_pcie_link_max", link_or_unknown(best)},
          {"cumem_pcie_link_gpu_max", link_or_unknown(cards)},
          {"cumem_pcie_bridges", bridges_above(pci_folder(pci_address, root))},
          {"cumem_driver_version", nvml.driver_version().value_or(kUnknown)},
          {"cumem_gpu_other_processes", number_or_unknown(other_processes(nvml, root))},
          {"cumem_confidential_computing", confidential ? confidential_mode : kUnknown}};
}

Context context_of_busy_link(const Nvml& nvml) {
  std::string throttling = kUnknown;
  if (const auto reasons = nvml.throttle_reasons()) {
    throttling = reasons->empty() ? "none" : joined(*reasons, ",");
  }
  return {{"cumem_pcie_link_under_load", link_or_unknown(nvml.link())},
          {"cumem_gpu_throttle_reasons", throttling}};
}

std::optional<double> pcie_bytes_per_second(const Context& context) {
  // For one lane of each generation, after line coding.
  constexpr std::array kLaneRates = {0.25e9, 0.5e9, 0.9846e9, 1.9692e9, 3.9385e9, 7.5625e9};
  if (context.at("cumem_gpu_attachment") != "pcie") return std::nullopt;
  const std::string& link = context.at("cumem_pcie_link_max");
  for (std::size_t generation = 1; generation <= kLaneRates.size(); ++generation) {
    const std::string prefix = fmt::format("Gen{} x", generation);
    if (link.starts_with(prefix))
      return kLaneRates[generation - 1] * std::stoi(link.substr(prefix.size()));
  }
  return std::nullopt;
}

}  // namespace cumem
