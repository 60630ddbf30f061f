#pragma once

#include <cstddef>
#include <vector>

namespace cumem {

// Each of these needs at least one value.
double mean(const std::vector<double>& values);
double median(std::vector<double> values);
// 0 for a single value.
double standard_deviation(const std::vector<double>& values);

// The positions of the values that are left without the lowest and the highest quarter, in rising
// order of value. Of three values that is one, and of five three.
std::vector<std::size_t> middle_half(const std::vector<double>& values);

}  // namespace cumem
