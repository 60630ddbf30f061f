#pragma once

#include <map>
#include <string>

namespace cumem {

// Figures by name. A name ends in its unit.
using Counters = std::map<std::string, double>;

}  // namespace cumem
