"""The numbers of batches at which the winner changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor

from cumem.advice.plan import Plan
from cumem.advice.ranking import predicted_range
from cumem.advice.workload import LARGEST_COUNT, Workload
from cumem.analysis.ranges import is_tie


@dataclass(frozen=True)
class Winner:
    """`strategy` is the fastest from `from_batches` until the next winner's."""

    from_batches: int
    strategy: str
    tied: bool
    """However many batches there are, it never gets clear of the leader before it."""


def winners_by_batches(plans: Sequence[Plan], workload: Workload) -> tuple[Winner, ...]:
    """The lower envelope of the plans' lines, from one batch on."""
    found: list[Winner] = []
    batches: int | None = 1 if plans else None
    previous = None
    while batches is not None:
        leader = _fastest(plans, batches)
        if previous is None or leader.strategy != previous.strategy:
            tied = previous is not None and _batches_tie(leader, previous, workload)
            found.append(Winner(batches, leader.strategy, tied))
        plans = [plan for plan in plans if plan.per_batch.value < leader.per_batch.value]
        batches = _first_overtaken(leader, plans, after=batches)
        previous = leader
    return tuple(found)


def _batches_tie(one: Plan, other: Plan, workload: Workload) -> bool:
    return is_tie(*(predicted_range(plan.per_batch, workload) for plan in (one, other)))


def _fastest(plans: Sequence[Plan], batches: int) -> Plan:
    return min(plans, key=lambda plan: (plan.total(batches).value, plan.strategy))


def _first_overtaken(leader: Plan, rivals: Sequence[Plan], after: int) -> int | None:
    level = min(
        (
            (rival.fixed.value - leader.fixed.value)
            / (leader.per_batch.value - rival.per_batch.value)
            for rival in rivals
        ),
        default=LARGEST_COUNT,
    )
    return max(after, floor(level)) + 1 if level < LARGEST_COUNT else None
