#include "bench/strategies/search_words.h"

#include "bench/strategies/memory_kind.h"
#include "bench/strategies/route_kind.h"

namespace cumem {

SearchWords search_words() {
  SearchWords words;
  for (const MemoryKind& memory : memory_table()) {
    std::vector<std::string_view> called = memory.also_called;
    if (memory.pinned) called.insert(called.end(), {"pinned", "page-locked"});
    if (memory.home == Home::kManaged) {
      called.insert(called.end(), {"unified", "UVM", "cudaMallocManaged"});
    }
    for (const std::string_view word : called) words.push_back({word, "memory", memory.name});
  }
  for (const RouteKind& route : route_table()) {
    for (const std::string_view word : route.also_called)
      words.push_back({word, "route", route.name});
  }
  return words;
}

}  // namespace cumem
