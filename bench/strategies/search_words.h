#pragma once

#include "bench/platform/search_word.h"

namespace cumem {

// What the memory kinds and routes are also called.
SearchWords search_words();

}  // namespace cumem
