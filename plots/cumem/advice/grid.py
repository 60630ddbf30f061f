"""The advisor's answers over a run's own sizes and any number of batches."""

from dataclasses import dataclass

from cumem.advice.advisor import Advice, Advisor
from cumem.advice.measure import for_lacking
from cumem.advice.names import KERNEL
from cumem.advice.workload import Source, Workload
from cumem.analysis.points import grouped, points_of
from cumem.analysis.pooling import PooledRun
from cumem.units import counted, listed, shorten

_MOST_SIZES = 8
_ANY_SIZE = 2**24


@dataclass(frozen=True)
class AdviceGrid:
    advisor: Advisor
    sizes: tuple[int, ...]
    """Measured sizes at which it has two or more strategies to choose from; may be empty."""

    def advise(
        self, size: int, batches: int, passes: int = 1, source: Source = Source.ANY
    ) -> Advice:
        return self.advisor.advise(Workload(size, batches, passes, source))

    @property
    def covers_pageable(self) -> bool:
        """Without the cost of pinning or copying such data, those who do neither win by default."""
        return all(
            set(_lacking(self.advise(size, 1, source=Source.PAGEABLE)))
            <= set(_lacking(self.advise(size, 1)))
            for size in self.sizes
        )

    @property
    def command_for_more(self) -> str:
        """What would measure the cases that the advice lacks; empty when nothing would help."""
        measurement = for_lacking(self.advise(max(self.sizes, default=_ANY_SIZE), 1))
        return measurement.command if measurement else ""


def advice_grid(pooled: PooledRun) -> AdviceGrid:
    advisor = Advisor(pooled.run)
    measured = sorted({p.size for p in points_of(pooled.families.get(KERNEL, [])) if p.size})
    if len(measured) > _MOST_SIZES:
        step = (len(measured) - 1) / (_MOST_SIZES - 1)
        measured = [measured[round(index * step)] for index in range(_MOST_SIZES)]
    sizes = [size for size in measured if len(advisor.advise(Workload(size)).ranking) > 1]
    return AdviceGrid(advisor, tuple(sizes))


def unranked_notes(advice: Advice) -> list[str]:
    unable = grouped((left for left in advice.left_out if not left.lacking), lambda u: u.reason)
    notes = [
        f"Not ranked ({shorten(reason, 120)}): {listed([left.strategy for left in own], 6)}."
        for reason, own in list(unable.items())[:3]
    ]
    if lacking := _lacking(advice):
        count = counted(len(lacking), "strategy", "strategies")
        notes.append(f"The run lacks cases for {count}, which might win: {listed(lacking, 6)}.")
    return notes


def _lacking(advice: Advice) -> list[str]:
    return [left.strategy for left in advice.left_out if left.lacking]
