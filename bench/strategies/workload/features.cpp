#include "bench/strategies/workload/features.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "bench/platform/text.h"

namespace cumem {

std::span<const Feature> features() {
  // A workload with no kernel is a load or a download, which must end or start in device memory.
  static constexpr std::array kFeatures = {
      Feature{"kernel", "kernel|code|in+out"}, Feature{"in", "in"},       Feature{"out", "out"},
      Feature{"in_flight", "in_flight"},       Feature{"split", "split"}, Feature{"cold", "cache"}};
  return kFeatures;
}

bool has_feature(const Workload& workload, std::string_view name) {
  const std::map<std::string, bool> states = {{"in", workload.in_bytes > 0},
                                              {"out", workload.out_bytes > 0},
                                              {"kernel", workload.kernel_seconds > 0},
                                              {"code", workload.has_own_kernel},
                                              {"in_flight", workload.in_flight > 1},
                                              {"split", workload.splits},
                                              {"cache", workload.caches != Caches::kWarm}};
  const auto states_all = [&states](const std::string& keys) {
    return std::ranges::all_of(split(keys, '+'), [&](const auto& key) { return states.at(key); });
  };
  return std::ranges::any_of(features(), [&](const Feature& feature) {
    return feature.name == name && std::ranges::any_of(split(feature.when, '|'), states_all);
  });
}

}  // namespace cumem
