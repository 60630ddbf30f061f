"""What getting and releasing a workload's arrays costs."""

from collections import Counter
from collections.abc import Sequence

from cumem.advice.cost_reader import CostReader
from cumem.advice.curve import Curve
from cumem.advice.estimate import Estimate
from cumem.advice.names import LIFECYCLE, WORKING_SET
from cumem.model.catalogue import Memory
from cumem.text.sizes import round_up

_DRIVER_BLOCK = 2 * 2**20


def array_cost(costs: CostReader, memory: str) -> Estimate:
    return _from_lifecycles(costs, [memory], costs.size)


def working_set_cost(costs: CostReader, memories: Sequence[str]) -> Estimate:
    """For the inputs and the output. Past the `working_set` rows it grows as the lifecycles do."""
    apart = _from_lifecycles(costs, memories, costs.size)
    memory = memories[0]
    kind = costs.catalogue.memory(memory)
    together = costs.optional(f"{WORKING_SET}/{memory}")
    if not together or costs.size < together.sizes[0]:
        return apart
    if together.covers(costs.size):
        cost = together.at(_size_paid_for(costs, kind, costs.size, together))
    else:
        last = together.sizes[-1]
        cost = together.at(last) + apart.excess_over(_from_lifecycles(costs, memories, last))
    if kind.shares_blocks:
        return cost
    # Arrays that share nothing save nothing together: a lower row caught a quiet moment.
    return max(cost, apart, key=lambda estimate: estimate.value)


def first_write_surcharge(costs: CostReader, memory: str, later_writes: Estimate) -> Estimate:
    """What it adds to writing the inputs that their pages are new."""
    first = costs.optional(f"{WORKING_SET}/{memory}", "first_write_seconds")
    if not first or costs.size < first.sizes[0]:
        return Estimate()
    size = min(costs.size, first.sizes[-1])
    return first.at(size).excess_over(later_writes * (size / costs.size))


def _from_lifecycles(costs: CostReader, memories: Sequence[str], size: int) -> Estimate:
    total = Estimate()
    for memory, count in Counter(memories).items():
        stem, kind = f"{LIFECYCLE}/{memory}", costs.catalogue.memory(memory)
        paid = _size_paid_for(costs, kind, size, costs.rows.curve(stem))
        in_a_block = max(1, _DRIVER_BLOCK // size) if kind.shares_blocks else 1
        blocks, left = divmod(count, in_a_block)
        if blocks:
            total += costs.cost(stem, size=paid * in_a_block) * blocks
        if left:
            total += costs.cost(stem, size=paid * left)
    return total


def _size_paid_for(costs: CostReader, kind: Memory, size: int, curve: Curve | None) -> int:
    """Huge pages come whole, so their cost rises in steps. A row on the same step has it right."""
    if not curve or not kind.huge_pages:
        return size
    whole = round_up(size, costs.rows.huge_page_bytes)
    return min(whole, next((at for at in curve.sizes if at >= size), size))
