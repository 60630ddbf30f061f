#include "bench/platform/nvml.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

namespace cumem {
namespace {

constexpr int kSuccess = 0;
constexpr int kInsufficientSize = 7;
constexpr int kNotFound = -1;

// Every NVML function returns an int, and refuses a null device.
template <class... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  if (library == nullptr) return kNotFound;
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function == nullptr ? kNotFound : function(arguments...);
}

}  // namespace

Nvml::Nvml(const std::string& pci_address) : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  if (call(library_, "nvmlInit_v2") != kSuccess) library_ = nullptr;
  call(library_, "nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device_);
}

Nvml::~Nvml() { call(library_, "nvmlShutdown"); }

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 96> version{};
  const auto room = static_cast<unsigned>(version.size());
  if (call(library_, "nvmlSystemGetDriverVersion", version.data(), room) != kSuccess) return {};
  return version.data();
}

std::optional<std::string> Nvml::link_from(const char* get_generation,
                                           const char* get_width) const {
  unsigned generation = 0;
  unsigned width = 0;
  if (call(library_, get_generation, device_, &generation) != kSuccess) return {};
  if (call(library_, get_width, device_, &width) != kSuccess) return {};
  return fmt::format("Gen{} x{}", generation, width);
}

std::optional<std::string> Nvml::link() const {
  return link_from("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth");
}

std::optional<std::string> Nvml::best_link() const {
  return link_from("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
}

std::optional<int> Nvml::other_processes() const {
  // Given no room for the list, it only counts. This process is among them.
  unsigned processes = 0;
  const int result = call(library_, "nvmlDeviceGetComputeRunningProcesses_v3", device_, &processes,
                          static_cast<void*>(nullptr));
  if (result != kInsufficientSize) return {};
  return processes - 1;
}

std::optional<int> Nvml::multiprocessor_megahertz() const {
  constexpr int kMultiprocessorClock = 1;
  unsigned clock = 0;
  const int result =
      call(library_, "nvmlDeviceGetClockInfo", device_, kMultiprocessorClock, &clock);
  if (result != kSuccess) return {};
  return clock;
}

bool Nvml::throttled() const {
  // The power cap, hardware slow-down, both thermal ones and the power brake; not idleness, and
  // not a clock that the user has set.
  constexpr unsigned long long kHeatOrPower = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;
  unsigned long long reasons = 0;
  call(library_, "nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons);
  return (reasons & kHeatOrPower) != 0;
}

}  // namespace cumem
