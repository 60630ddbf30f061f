#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cumem {

// Adds the memory kinds, routes, strategies and file loaders to the catalogue.
void describe_strategies(nlohmann::ordered_json& catalogue);

}  // namespace cumem
