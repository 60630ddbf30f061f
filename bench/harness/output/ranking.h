#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/harness/output/row.h"

namespace cumem {

// For each family that moves data, at its largest size: the fastest strategies and the slowest.
// It only orders times: ties and choices are made by `cumem`. `rows` holds the rows of each case.
std::string rank_strategies(const Cases& cases, const std::vector<Rows>& rows);

}  // namespace cumem
