#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace cumem {

// Memory that a case holds at once. Managed memory can be on either side, so it counts as all
// three.
struct Demand {
  std::size_t host = 0;
  std::size_t device = 0;
  std::size_t managed = 0;

  Demand operator+(const Demand& other) const;
  Demand operator*(std::size_t factor) const;
};

struct Limits {
  std::size_t host_budget;
  std::size_t managed_budget;
  std::size_t free_device;
  // Device memory is host RAM, as on Jetson.
  bool integrated = false;
};

// Why the demand cannot be met, if it cannot.
std::optional<std::string> refusal(const Demand& demand, const Limits& limits);

}  // namespace cumem
