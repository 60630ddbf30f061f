#include "bench/platform/device_info.h"

#include <algorithm>
#include <array>

#include "bench/platform/text.h"
#include "memory/errors.h"

namespace cumem {
namespace {

// cudaDevAttrHostNumaMemoryPoolsSupported, which older toolkits do not name.
constexpr int kHostNumaMemoryPoolsAttribute = 142;

constexpr auto kCapabilities = std::to_array<CapabilityInfo>({
    {Capability::kMapHostMemory, "canMapHostMemory", "cumem_can_map_host_memory",
     cudaDevAttrCanMapHostMemory},
    {Capability::kHostRegister, "hostRegisterSupported", "cumem_host_register_supported",
     cudaDevAttrHostRegisterSupported},
    {Capability::kHostRegisterReadOnly, "hostRegisterReadOnlySupported",
     "cumem_host_register_read_only_supported", cudaDevAttrHostRegisterReadOnlySupported},
    {Capability::kHostPools, "hostNumaMemoryPoolsSupported",
     "cumem_host_numa_memory_pools_supported", kHostNumaMemoryPoolsAttribute},
    {Capability::kManagedMemory, "managedMemory", "cumem_managed_memory", cudaDevAttrManagedMemory},
    {Capability::kConcurrentManagedAccess, "concurrentManagedAccess",
     "cumem_concurrent_managed_access", cudaDevAttrConcurrentManagedAccess},
    {Capability::kPageableMemoryAccess, "pageableMemoryAccess", "cumem_pageable_memory_access",
     cudaDevAttrPageableMemoryAccess},
    {Capability::kUsesHostPageTables, "pageableMemoryAccessUsesHostPageTables",
     "cumem_pageable_memory_access_uses_host_page_tables",
     cudaDevAttrPageableMemoryAccessUsesHostPageTables},
    {Capability::kDirectManagedAccessFromHost, "directManagedMemAccessFromHost",
     "cumem_direct_managed_mem_access_from_host", cudaDevAttrDirectManagedMemAccessFromHost},
    {Capability::kIntegrated, "integrated", "cumem_integrated", cudaDevAttrIntegrated},
});

// A driver that does not know an attribute does not have the capability either.
bool attribute_is_set(int attribute, int ordinal) {
  int value = 0;
  if (cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), ordinal) ==
      cudaSuccess) {
    return value != 0;
  }
  cudaGetLastError();
  return false;
}

std::string format_uuid(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

// In lower case, as sysfs spells it.
std::string pci_address(int ordinal) {
  std::array<char, 32> buffer{};
  CUMEM_CUDA(cudaDeviceGetPCIBusId, buffer.data(), static_cast<int>(buffer.size()), ordinal);
  return lower_case(buffer.data());
}

}  // namespace

std::span<const CapabilityInfo> capability_table() { return kCapabilities; }

std::optional<std::string> DeviceInfo::lacks(const Needs& needs) const {
  for (const Capability need : needs) {
    if (has(need)) continue;
    const auto* info = std::ranges::find(kCapabilities, need, &CapabilityInfo::capability);
    return "the device's " + std::string(info->cuda_name) + " is 0";
  }
  return std::nullopt;
}

DeviceInfo query_device(int ordinal) {
  cudaDeviceProp properties{};
  CUMEM_CUDA(cudaGetDeviceProperties, &properties, ordinal);
  DeviceInfo info{
      .ordinal = ordinal,
      .name = properties.name,
      .uuid = format_uuid(properties.uuid),
      .pci_address = pci_address(ordinal),
      .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
      .multiprocessors = properties.multiProcessorCount,
      .copy_engines = properties.asyncEngineCount,
      .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
      .memory_bytes = properties.totalGlobalMem,
  };
  for (const CapabilityInfo& row : kCapabilities) {
    if (attribute_is_set(row.attribute, ordinal)) info.capabilities.insert(row.capability);
  }
  return info;
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  CUMEM_CUDA(cudaMemGetInfo, &free, &total);
  return free;
}

}  // namespace cumem
