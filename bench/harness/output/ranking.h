#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/harness/output/row.h"

namespace cumem {

// For each family that moves data, at its largest size: the fastest strategies and the slowest.
// Those within 5% of each other share a place. It orders times, and leaves the choice of a strategy
// to `cumem advise`. `rows` holds the rows of each case.
std::string rank_strategies(const Cases& cases, const std::vector<Rows>& rows);

}  // namespace cumem
