"""What a route costs once, and for one batch with all of its passes."""

from math import ceil

from cumem.advice.cost_reader import CostReader
from cumem.advice.estimate import Estimate
from cumem.advice.names import KERNEL, RESIDENT, STAGED
from cumem.advice.rows import setup_stem
from cumem.model.catalogue import Calls


def setup_cost(costs: CostReader, route: str) -> Estimate:
    stem = setup_stem(route)
    has_setup = costs.catalogue.route(route).has_setup or costs.rows.has(stem)
    return costs.cost(stem) if has_setup else Estimate()


def ring_cost(costs: CostReader, ring_bytes: int) -> Estimate:
    """A ring for one array is smaller than the staged route's, so it is priced by its own bytes."""
    stem = setup_stem(STAGED)
    for_the_route = costs.cost(stem)
    by_ring = costs.rows.curve_over(stem, "ring_bytes")
    return by_ring.at(ring_bytes) if by_ring and ring_bytes else for_the_route


def setup_calls(costs: CostReader, memory: str, route: str) -> Calls:
    catalogue = costs.catalogue
    return catalogue.strategy(f"{memory}/{route}").setup or catalogue.route(route).setup


def further_passes_on_device(costs: CostReader, passes: int) -> Estimate:
    return costs.cost(RESIDENT, "kernel_seconds") * (passes - 1) if passes > 1 else Estimate()


def batch_cost(costs: CostReader, memory: str, route: str, passes: int) -> Estimate:
    stem = f"{KERNEL}/{memory}/{route}"
    first = costs.cost(stem)
    if passes == 1:
        return first
    if chunk_bytes := costs.bytes_counter(stem, "chunk_bytes"):
        return _overlapped(costs, first, min(chunk_bytes, costs.size), passes)
    if costs.catalogue.route(route).passes_on_device:
        return first + further_passes_on_device(costs, passes)
    # Without a time for the kernel alone, the whole use is the bound on it.
    counter = "kernel_seconds" if costs.rows.curve(stem, "kernel_seconds") else None
    return first + costs.cost(stem, counter) * (passes - 1)


def _overlapped(costs: CostReader, first: Estimate, chunk_bytes: int, passes: int) -> Estimate:
    """Copies and kernels hide each other, but for one chunk's worth of the shorter of them."""
    chunks = ceil(costs.size / chunk_bytes)
    kernel = costs.cost(RESIDENT, "kernel_seconds", size=costs.size / chunks)
    copy_bound = first + kernel * (passes - 1)
    kernel_bound = kernel * (passes * chunks) + first.excess_over(kernel * chunks) * (1 / chunks)
    return max(copy_bound, kernel_bound, key=lambda bound: bound.value)
