"""Plans in order, with their ties."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

from cumem.advice.estimate import Estimate
from cumem.advice.plan import Plan, Step
from cumem.advice.workload import Workload
from cumem.analysis.ranges import Range, is_unbeaten


@dataclass(frozen=True)
class Prediction:
    """`seconds` is `fixed_seconds + batches * per_batch_seconds`."""

    strategy: str
    title: str
    """The catalogue's words for it; may be empty."""
    seconds: float
    low_seconds: float
    high_seconds: float
    fixed_seconds: float
    per_batch_seconds: float
    cpu_per_batch_seconds: float
    """The part of a batch in which the CPU fills the inputs and reads the output."""
    slower_by: float
    """Its time over the best one's, minus 1."""
    tied: bool
    """No strategy is clearly faster, and the same holds for another."""
    extrapolated: bool
    """The size lies outside the measured sizes of a row that it uses."""
    pinned_bytes: int | None
    free_stalls: bool | None
    steps: tuple[Step, ...]
    output: str | None
    """The memory chosen for the output, where the strategy leaves that open."""


def predicted_range(time: Estimate, workload: Workload) -> Range:
    """Its rows' ranges, and wide enough that two times within the smallest margin overlap."""
    return Range(*time.ends).widened_to(sqrt(1 + workload.smallest_margin))


def best_of_each_strategy(plans: Iterable[Plan], batches: int) -> list[Plan]:
    """Fastest first."""
    best: dict[str, Plan] = {}
    for plan in sorted(plans, key=lambda plan: (plan.total(batches).value, plan.strategy)):
        best.setdefault(plan.strategy, plan)
    return list(best.values())


def rank(plans: Iterable[Plan], workload: Workload) -> tuple[Prediction, ...]:
    ordered = best_of_each_strategy(plans, workload.batches)
    totals = [predicted_range(plan.total(workload.batches), workload) for plan in ordered]
    ties = [is_unbeaten(total, totals) for total in totals[1:]]
    return tuple(
        Prediction(
            strategy=plan.strategy,
            title=plan.title,
            seconds=total.value,
            low_seconds=total.low,
            high_seconds=total.high,
            fixed_seconds=plan.fixed.value,
            per_batch_seconds=plan.per_batch.value,
            cpu_per_batch_seconds=plan.cpu_per_batch.value,
            slower_by=total.value / totals[0].value - 1,
            tied=tied,
            extrapolated=bool(plan.costs.extrapolated),
            pinned_bytes=plan.pinned_bytes,
            free_stalls=plan.free_stalls,
            steps=tuple(step for step in plan.steps if step.calls),
            output=plan.output,
        )
        for plan, total, tied in zip(ordered, totals, [any(ties), *ties], strict=False)
    )
