#include "bench/harness/family.h"

#include <algorithm>

namespace cumem {
namespace {

// Called only once main() has begun, so that a declaration may use any table.
std::vector<std::function<std::vector<Family>()>>& declarations() {
  static std::vector<std::function<std::vector<Family>()>> registered;
  return registered;
}

}  // namespace

RegisterFamily::RegisterFamily(Family (*declare)()) {
  declarations().emplace_back([declare] { return std::vector{declare()}; });
}

RegisterFamily::RegisterFamily(std::vector<Family> (*declare)()) {
  declarations().emplace_back(declare);
}

std::span<const Family> all_families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all;
    for (const auto& declare : declarations()) {
      for (Family& family : declare()) all.push_back(std::move(family));
    }
    std::ranges::stable_sort(all, {}, &Family::topic);
    return all;
  }();
  return families;
}

}  // namespace cumem
