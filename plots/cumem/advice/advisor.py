"""From a run and a workload to advice."""

from collections.abc import Sequence
from dataclasses import dataclass

from cumem.advice.cache_effects import CacheEffects
from cumem.advice.crossovers import Winner, winners_by_batches
from cumem.advice.file_plans import file_plans
from cumem.advice.memory_plans import memory_plans
from cumem.advice.plan import Plan
from cumem.advice.ranking import Prediction, best_of_each_strategy, rank
from cumem.advice.rows import Gap, Rows
from cumem.advice.side_effects import absent_stall_stems
from cumem.advice.workload import ARRAYS, Source, Workload
from cumem.analysis.race.words import STALLS, memory_cautions
from cumem.analysis.ranges import is_time
from cumem.analysis.view import SET_ASIDE
from cumem.model import Run, Status


@dataclass(frozen=True)
class LeftOut:
    """A strategy without a prediction."""

    strategy: str
    reason: str
    lacking: tuple[str, ...] = ()
    """Stems of the rows to measure; empty when measuring would not help."""


@dataclass(frozen=True)
class Advice:
    workload: Workload
    ranking: tuple[Prediction, ...]
    """Best first. Empty when the run lacks rows for every strategy."""
    winners: tuple[Winner, ...]
    left_out: tuple[LeftOut, ...]
    lacking: tuple[str, ...]
    """Stems of the rows that would rank more strategies, or say whether freeing stalls."""
    extrapolated: tuple[str, ...]
    """Stems of the rows to measure at this size, so that nothing is extrapolated needlessly."""
    cautions: tuple[str, ...] = ()

    @property
    def tied(self) -> tuple[Prediction, ...]:
        """The best and those that cannot be told from it; empty for a clear winner."""
        return tuple(prediction for prediction in self.ranking if prediction.tied)

    @property
    def margin(self) -> float | None:
        """How much longer the runner-up takes, as a fraction."""
        return self.ranking[1].slower_by if len(self.ranking) > 1 else None


class Advisor:
    def __init__(self, run: Run) -> None:
        self._rows = Rows(run)
        self._caches = CacheEffects(self._rows)
        self._context = run.context
        self._device_bytes = run.context.amount("cumem_gpu_memory_bytes")

    def advise(self, workload: Workload) -> Advice:
        usable: list[Plan] = []
        left_out: dict[str, LeftOut] = {}
        for plan in self._plans(workload):
            if obstacle := self._obstacle(plan, workload):
                left_out.setdefault(plan.strategy, obstacle)
            else:
                usable.append(plan)
        chosen = best_of_each_strategy(usable, workload.batches)
        for plan in chosen:
            left_out.pop(plan.strategy, None)
        lacking = {stem for left in left_out.values() for stem in left.lacking}
        if lacking or any(plan.free_stalls is None for plan in chosen):
            lacking |= absent_stall_stems(self._rows)
        return Advice(
            workload=workload,
            ranking=rank(chosen, workload),
            winners=winners_by_batches(usable, workload),
            left_out=tuple(left_out.values()),
            lacking=tuple(sorted(lacking)),
            extrapolated=self._worth_measuring(usable)
            if any(plan.costs.extrapolated for plan in chosen)
            else (),
            cautions=self._cautions(chosen[0]) if chosen else (),
        )

    def _cautions(self, best: Plan) -> tuple[str, ...]:
        pinned = best.pinned_bytes or 0
        found = memory_cautions(pinned, best.costs.beyond_measured, self._context)
        return (*found, STALLS) if best.stalls_each_batch else tuple(found)

    def _plans(self, workload: Workload) -> list[Plan]:
        if workload.source is Source.FILE:
            return file_plans(self._rows, workload)
        return memory_plans(self._rows, self._caches, workload)

    def _worth_measuring(self, plans: Sequence[Plan]) -> tuple[str, ...]:
        stems: set[str] = set()
        for costs in (plan.costs for plan in plans):
            if not any(self._rows.skipped_at(stem, costs.size) for stem in costs.extrapolated):
                stems |= costs.extrapolated
        return tuple(sorted(stems))

    def _obstacle(self, plan: Plan, workload: Workload) -> LeftOut | None:
        if plan.fills_device and self._device_bytes and ARRAYS * workload.size > self._device_bytes:
            return LeftOut(plan.strategy, "all three arrays together do not fit the GPU's memory")
        if plan.costs.gaps:
            return _explain(plan.strategy, plan.costs.gaps)
        if not (plan.total(1).value > 0 and is_time(plan.per_batch.value)):
            return LeftOut(plan.strategy, "its cases do not add up to a time")
        return None


def _explain(strategy: str, gaps: Sequence[Gap]) -> LeftOut:
    for gap in gaps:
        if gap.status is Status.SKIPPED:
            how = "" if gap.reason.startswith(SET_ASIDE) else "skipped: "
            return LeftOut(strategy, how + gap.reason)
    lacking = tuple(dict.fromkeys(gap.stem for gap in gaps))
    for gap in gaps:
        if gap.status is Status.FAILED:
            return LeftOut(strategy, f"{gap.stem} failed: {gap.reason}", lacking)
    return LeftOut(strategy, "the run lacks cases", lacking)
