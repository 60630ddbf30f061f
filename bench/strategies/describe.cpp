#include "bench/strategies/describe.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "bench/platform/text.h"
#include "bench/strategies/block_routes.h"
#include "bench/strategies/file_loaders.h"
#include "bench/strategies/file_writers.h"
#include "bench/strategies/strategy.h"
#include "bench/strategies/workload/features.h"
#include "bench/strategies/workload/recipe.h"

namespace cumem {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const MemoryKind& memory) {
  constexpr std::array kHomes = {"host", "device", "managed"};
  return {{"name", memory.name},
          {"title", memory.title},
          {"summary", memory.summary},
          {"home", kHomes.at(static_cast<std::size_t>(memory.home))},
          {"pinned", memory.pinned},
          {"outputs_in", memory.outputs_in.empty() ? Json() : Json(memory.outputs_in)},
          {"from_file", memory.from_file},
          {"shares_blocks", memory.shares_blocks},
          {"pooled", memory.pooled},
          {"huge_pages", memory.pages == PageSize::kHuge},
          {"get", memory.get},
          {"release", memory.release}};
}

Json describe(const RouteKind& route) {
  Calls batch = route.enqueue;
  append(batch, route.wait);
  return {{"name", route.name},
          {"title", route.title},
          {"summary", route.summary},
          {"crosses_link", route.crosses_link},
          {"has_setup", !route.setup.empty()},
          {"passes_on_device", route.passes_on_device},
          {"migrates", route.migrates},
          {"fills_device", route.passes_on_device},
          {"setup", route.setup},
          {"batch", batch}};
}

std::string all_calls_of(const Strategy& strategy) {
  const MemoryKind& memory = strategy.memory;
  std::vector<std::string> lines(memory.get.begin(), memory.get.end());
  if (!memory.outputs_in.empty()) {
    lines.push_back(fmt::format("(the output goes in {} memory)", memory.outputs_in));
  }
  for (const Calls& more :
       {strategy.setup, strategy.route.enqueue, strategy.route.wait, memory.release}) {
    lines.insert(lines.end(), more.begin(), more.end());
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

Json describe(const Strategy& strategy) {
  const std::string_view how = strategy.route.title;
  return {{"name", strategy.name},
          {"title", fmt::format("{}, {}{}", strategy.memory.title, lower_case(how.substr(0, 1)),
                                how.substr(1))},
          {"recipe", all_calls_of(strategy)},
          {"memory", strategy.memory.name},
          {"route", strategy.route.name},
          {"setup", strategy.setup}};
}

Json describe(const FileLoader& loader) {
  return {{"name", loader.name},
          {"title", loader.title},
          {"pins_file", loader.pins_file},
          {"frees_like", loader.frees_like},
          {"uses_ring", loader.uses_ring},
          {"bypasses_cache", loader.bypasses_cache},
          {"window_bytes", loader.window_bytes},
          {"calls", loader.calls}};
}

Json optional_calls_of(const Recipe& recipe) {
  Json parts = Json::object();
  for (const auto& [part, lines] : calls::optional()) {
    for (const std::string_view call : lines) {
      if (std::ranges::count(recipe.setup, call) + std::ranges::count(recipe.batch, call) > 0) {
        parts[std::string(call)] = part;
      }
    }
  }
  return parts;
}

Json describe(const WorkloadStrategy& strategy) {
  const Recipe recipe = recipe_of(strategy);
  const FileLoader* loader = strategy.loader;
  return {{"name", strategy.name()},
          {"title", strategy.title()},
          {"source", name_of(strategy.source)},
          {"buffers", strategy.new_buffers ? "new" : "reused"},
          {"memory", loader != nullptr ? "file" : strategy.memory().name},
          {"route", loader != nullptr ? loader->name : strategy.route().name},
          {"output", strategy.output_kind().name},
          {"baseline", strategy.is_baseline()},
          {"stalls", strategy.stalls()},
          {"splits", strategy.route().launches_in_chunks},
          {"in_place", strategy.is_zero_copy()},
          {"bounces", strategy.bounces()},
          {"threaded", strategy.threaded},
          {"requires", strategy.requirements()},
          {"setup", recipe.setup},
          {"batch", recipe.batch},
          {"only_with", optional_calls_of(recipe)}};
}

Json describe(const Feature& feature) { return {{"name", feature.name}, {"when", feature.when}}; }

Json describe(const FileWriter& writer) {
  return {{"name", writer.name}, {"title", writer.title}, {"calls", writer.calls}};
}

Json describe(const BlockRoute& route) {
  return {{"name", route.name},
          {"title", route.title},
          {"needs_even_rows", route.needs_even_rows},
          {"calls", route.calls}};
}

}  // namespace

void describe_strategies(Json& catalogue) {
  const auto add = [&catalogue](const char* key, const auto& table) {
    for (const auto& row : table) catalogue[key].push_back(describe(row));
  };
  add("memories", memory_table());
  add("routes", route_table());
  add("strategies", all_strategies());
  add("loaders", file_loaders());
  add("writers", file_writers());
  add("block_routes", block_routes());
  add("features", features());
  add("workload_strategies", workload_strategies());
  for (const Source source : kSources) {
    for (const WorkloadStrategy& one : strategies_for(source, false)) {
      if (one.job_only) catalogue["job_strategies"].push_back(describe(one));
    }
  }
  // The cases whose times each cumem_method moved. A method that is not listed moved them all.
  catalogue["methods"].push_back(
      {{"name", "3"},
       {"cases",
        {"*staged*", "*/read_pinned/*", "gather/pageable/*", "blocks_*/packed/*",
         "blocks_*/zero_copy/*", "workload/*/pipelined/*", "job/*"}}});
}

}  // namespace cumem
