#pragma once

#include "bench/platform/gpu.h"
#include "bench/platform/host_context.h"
#include "bench/platform/nvml.h"

namespace cumem {

// Every key about the GPU. Those that need NVML are unknown, and with a null `device` all are.
Context device_context(const DeviceInfo* device, int gpu_count);

// The keys that NVML gives, read while the GPU is at work. It takes a tenth of a second.
Context driver_context(const Gpu& gpu);

// What the PCIe link signals in each direction at its best, if the data crosses one that is known.
std::optional<double> pcie_bytes_per_second(const Context& context);

// The two halves of driver_context(), for tests.
Context context_of_busy_gpu(const Nvml& nvml, const std::string& pci_address,
                            const std::filesystem::path& root = "/");
Context context_of_busy_link(const Nvml& nvml);

}  // namespace cumem
