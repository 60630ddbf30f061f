#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/harness/output/row.h"

namespace cumem {

// For each family whose data crosses the link, at its largest size: the best rivals and the worst.
// Rivals whose ranges overlap tie, so each gets the span of places that it may have. `rows` holds
// those of each case.
std::string rank_rivals(const Cases& cases, const std::vector<Rows>& rows);

}  // namespace cumem
