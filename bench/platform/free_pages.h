#pragma once

#include "memory/mapping.h"

namespace cumem {

// Linux hands out the pages that were freed last, so a loop that allocates and frees gets memory
// that is still in the CPU's caches, which an application does not. This takes the next `bytes` of
// free pages, pushes them out of the caches and gives them back. It works on x86-64 only.
void cool_free_pages(std::size_t bytes, PageSize pages, ThreadTeam& team, int threads);

// For a new worker, whose heap is a copy of its parent's: makes malloc behave as in a new process,
// whatever the parent did and whichever cases run.
void settle_heap();

// Gives Linux the pages that malloc has kept, so that the next small array has to fault its own in.
void return_free_heap();

}  // namespace cumem
