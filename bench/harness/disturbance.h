#pragma once

#include <vector>

#include "bench/platform/conditions.h"

namespace cumem {

// What the references and the GPU's clock read in this run when nothing is in the way.
Conditions usual_conditions(const std::vector<const Conditions*>& all);

// Whether something outside the case slowed the machine.
bool is_disturbed(const Conditions& during, const Conditions& usual);
// Whether it slowed the GPU itself: another user, heat or a power cap.
bool is_gpu_disturbed(const Conditions& during, const Conditions& usual);

}  // namespace cumem
