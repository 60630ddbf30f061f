#include "bench/platform/budget.h"

#include <limits>

#include "bench/platform/text.h"

namespace cumem {
namespace {

// Saturating, so that an absurd size cannot wrap round to one that fits.
constexpr std::size_t kMost = std::numeric_limits<std::size_t>::max();
std::size_t add(std::size_t a, std::size_t b) { return a > kMost - b ? kMost : a + b; }
std::size_t times(std::size_t a, std::size_t b) { return b != 0 && a > kMost / b ? kMost : a * b; }

std::string shortfall(std::size_t needed, const char* memory, const char* limit,
                      std::size_t allowed) {
  return fmt::format("needs {} of {} memory; {} is {}", format_bytes(static_cast<double>(needed)),
                     memory, limit, format_bytes(static_cast<double>(allowed)));
}

}  // namespace

Demand Demand::operator+(const Demand& other) const {
  return {add(host, other.host), add(device, other.device), add(managed, other.managed)};
}

Demand Demand::operator*(std::size_t factor) const {
  return {times(host, factor), times(device, factor), times(managed, factor)};
}

std::optional<std::string> refusal(const Demand& demand, const Limits& limits) {
  // No flag lifts this one: oversubscribed managed memory can hang the GPU.
  if (demand.managed > limits.free_device / 2) {
    return shortfall(demand.managed, "managed", "half of the GPU's free memory",
                     limits.free_device / 2);
  }
  if (demand.managed > limits.managed_budget) {
    return shortfall(demand.managed, "managed", "--cumem_managed_budget", limits.managed_budget);
  }
  const std::size_t host = add(demand.host, limits.integrated ? demand.device - demand.managed : 0);
  if (host > limits.host_budget) {
    return shortfall(host, "host", "--cumem_host_budget", limits.host_budget);
  }
  if (demand.device > limits.free_device) {
    return shortfall(demand.device, "device", "the GPU's free memory", limits.free_device);
  }
  return std::nullopt;
}

}  // namespace cumem
