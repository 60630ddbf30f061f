#pragma once

#include <vector>

#include "bench/platform/conditions.h"

namespace cumem {

// The median of each reference measurement and of the GPU's clock.
Conditions usual_conditions(const std::vector<const Conditions*>& all);

// Whether something outside the case slowed the machine.
bool is_disturbed(const Conditions& during, const Conditions& usual);

}  // namespace cumem
