#include "bench/strategies/memory_kind.h"

namespace cumem {

const MemoryKind& MemoryKind::output_kind() const {
  return outputs_in.empty() ? *this : memory_named(outputs_in);
}

Demand MemoryKind::demand(std::size_t bytes) const {
  const std::size_t held = round_up(bytes, page_bytes(pages));
  return {.host = home == Home::kDevice ? 0 : held,
          .device = home == Home::kHost ? 0 : held,
          .managed = home == Home::kManaged ? held : 0};
}

}  // namespace cumem
