#pragma once

#include <cstddef>
#include <vector>

namespace cumem {

// Each of these needs at least one value.
double mean(const std::vector<double>& values);
double median(std::vector<double> values);
// 0 for a single value.
double standard_deviation(const std::vector<double>& values);

// The positions of the values, from the lowest to the highest.
std::vector<std::size_t> rising_order(const std::vector<double>& values);

}  // namespace cumem
