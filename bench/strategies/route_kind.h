#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bench/strategies/calls.h"
#include "bench/strategies/route.h"

namespace cumem {

struct RouteKind {
  std::string_view name;
  std::string_view title;
  // The field's words for it, which get a hint when they are typed in a filter.
  std::vector<std::string_view> also_called = {};
  std::string_view summary;
  // Once. A route with any has a cost of setting up.
  Calls setup = {};
  Calls batch;
  std::unique_ptr<Route> (*make)(const Machine&, const KernelCall&);
  std::unique_ptr<Operation> (*make_transfer)(const Machine&, const Transfer&) = nullptr;
  Needs needs = {};
  bool crosses_link = true;
  // Such a route has no kernel_seconds.
  bool launches_in_chunks = false;
  // Passes after the first find the data in device memory.
  bool passes_on_device = true;
  // The inputs' own pages move to the GPU and stay there.
  bool migrates = false;
  bool mirrors_arrays = false;
  bool uses_ring = false;

  // What it holds besides `arrays` arrays of `bytes`.
  [[nodiscard]] Demand demand(const Machine& machine, std::size_t arrays, std::size_t bytes) const;
  // The part of that which a transfer holds too.
  [[nodiscard]] Demand ring_demand(const Machine& machine, std::size_t arrays,
                                   std::size_t bytes) const;
};

template <class Kind>
std::unique_ptr<Route> make_route(const Machine& machine, const KernelCall& call) {
  return std::make_unique<Kind>(machine, call);
}

template <class Kind>
std::unique_ptr<Operation> make_transfer(const Machine& machine, const Transfer& transfer) {
  return std::make_unique<Kind>(machine, transfer);
}

std::span<const RouteKind> route_table();
const RouteKind& route_named(std::string_view name);

}  // namespace cumem
