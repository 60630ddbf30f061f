#pragma once

#include <string>

#include "bench/harness/suite.h"

namespace cumem {

// The families and the strategies as JSON text, whatever the flags and the machine.
std::string catalogue_of(const Suite& suite);

}  // namespace cumem
