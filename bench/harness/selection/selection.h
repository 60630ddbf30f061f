#pragma once

#include "bench/harness/cases.h"
#include "bench/harness/options.h"
#include "bench/platform/search_word.h"

namespace cumem {

// The cases that the command line asks for. Throws UsageError if there are none, or too many.
Cases select_cases(const Options& options, const SearchWords& words, Notes& notes);

}  // namespace cumem
