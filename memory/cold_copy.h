#pragma once

#include <cstddef>

namespace cumem {

// memcpy with streaming stores, which go past the caches, so that the target is never read and
// evicts nothing. It fetches the source's pages ahead, since the hardware's prefetcher stops at the
// end of each. Other than on x86-64 it is memcpy.
void cold_copy(std::byte* target, const std::byte* source, std::size_t bytes);

}  // namespace cumem
