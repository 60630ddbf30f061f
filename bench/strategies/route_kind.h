#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bench/strategies/calls.h"
#include "bench/strategies/operation.h"
#include "bench/strategies/route.h"
#include "bench/strategies/table.h"

namespace cumem {

struct RouteKind {
  std::string_view name;
  std::string_view title;
  // The field's words for it, which get a hint when they are typed in a filter.
  std::vector<std::string_view> also_called = {};
  std::string_view summary;
  // Once. A route with any has a cost of setting up.
  Calls setup = {};
  // For each batch: the calls of Route::enqueue(), and those of Route::wait().
  Calls enqueue;
  Calls wait = {calls::kWait};
  std::unique_ptr<Route> (*make)(const RouteSpec&);
  std::unique_ptr<Operation> (*make_transfer)(const Machine&, const Transfer&) = nullptr;
  // The memory kinds that it suits, besides those that name it themselves.
  std::vector<std::string_view> memories = {};
  Needs needs = {};
  // It adds to MemoryKind::effort.
  int effort = 12;
  bool crosses_link = true;
  // Such a route has no kernel_seconds, and needs a kernel that may be split.
  bool launches_in_chunks = false;
  // Passes after the first find the data in device memory.
  bool passes_on_device = true;
  // The inputs' own pages move to the GPU and stay there.
  bool migrates = false;
  bool mirrors_arrays = false;
  bool uses_ring = false;
  // It registers the arrays' pages in each batch. Unregistering waits for every running kernel.
  bool registers_pages = false;

  // What it holds besides `arrays` arrays of `bytes`.
  [[nodiscard]] Demand demand(const Machine& machine, std::size_t arrays, std::size_t bytes) const;
  // The part of that which each direction of a transfer holds too.
  [[nodiscard]] Demand ring_demand(const Machine& machine) const;
};

template <class Kind>
std::unique_ptr<Route> make_route(const RouteSpec& spec) {
  return std::make_unique<Kind>(spec);
}

template <class Kind>
std::unique_ptr<Operation> make_transfer(const Machine& machine, const Transfer& transfer) {
  return std::make_unique<Kind>(machine, transfer);
}

using RegisterRoute = Registered<RouteKind>;

inline std::span<const RouteKind> route_table() { return RegisterRoute::table(); }
inline const RouteKind& route_named(std::string_view name) {
  return row_named(route_table(), name);
}

}  // namespace cumem
