#pragma once

#include "bench/harness/json.h"
#include "bench/harness/output/format.h"

namespace cumem {

// Google Benchmark's document, with the catalogue.
Json as_json(const Document& document, const Style& style);

}  // namespace cumem
