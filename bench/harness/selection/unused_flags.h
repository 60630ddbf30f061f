#pragma once

#include "bench/harness/cases.h"
#include "bench/harness/options.h"

// No flag is dropped in silence.
namespace cumem {

// The given flags that another flag, or the lack of one, makes void.
Notes void_flag_notes(const Options& options);

// The given flags that a selected family ignores, or that no selected case obeys.
void note_ignored_flags(const Options& options, const Cases& cases, Notes& notes);

}  // namespace cumem
