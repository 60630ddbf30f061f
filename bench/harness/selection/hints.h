#pragma once

#include <string>

#include "bench/harness/cases.h"
#include "bench/platform/search_word.h"
#include "bench/platform/text.h"

namespace cumem {

// For each of the field's words in a filter: what `names` call that, with an example.
Notes word_hints(const std::string& filter, const Names& names, const SearchWords& words);

// For a filter that selects none of `names`: what it may have meant, on one line.
std::string hint_for_no_match(const std::string& filter, const Names& names,
                              const SearchWords& words);

}  // namespace cumem
