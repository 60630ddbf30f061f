"""The advisor's answers over a run's own sizes and many numbers of batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cumem.advice.advisor import Advice, Advisor
from cumem.advice.measure import for_lacking
from cumem.advice.names import KERNEL
from cumem.advice.workload import SMALL_ARRAYS_NOTE, Source, Workload
from cumem.analysis.choices import ChoiceMap, Contest, Forecast, Option
from cumem.analysis.points import Point, grouped, points_of
from cumem.analysis.ranges import Range, is_time
from cumem.analysis.side_effects import busy_cpus
from cumem.analysis.view import View
from cumem.text.units import counted, listed

_MAP_BATCHES = (1, 10, 100, 1000, 10_000)
_SWEEP_BATCHES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_SEVERAL_PASSES = 4
_MOST_SIZES = 8
_ANY_SIZE = 2**24


def forecast_of(view: View) -> Forecast:
    """Among the strategies and sizes whose kernel the view shows, at the whole run's costs."""
    if view.whole.is_foreign:
        return Forecast()
    advisor = Advisor(view.believed.run)
    shown = grouped(points_of(view.families.get(KERNEL, [])), lambda point: point.size)
    sizes = sorted(shown.keys() - {0})
    if len(sizes) > _MOST_SIZES:
        step = (len(sizes) - 1) / (_MOST_SIZES - 1)
        sizes = [sizes[round(index * step)] for index in range(_MOST_SIZES)]
    grid = _Grid(advisor, {size: {point.series: point for point in shown[size]} for size in sizes})
    more = for_lacking(advisor.advise(Workload(max(sizes, default=_ANY_SIZE))))
    command = more.command if more and view.whole.context.gpu_name and not view.asked else ""
    if not (any_buffer := grid.choices(_MAP_BATCHES)):
        return Forecast(command_for_more=command)
    return Forecast(
        any_buffer,
        grid.choices(_MAP_BATCHES, source=Source.PAGEABLE) if grid.covers_pageable else None,
        grid.choices(_MAP_BATCHES, _SEVERAL_PASSES),
        grid.choices(_SWEEP_BATCHES),
        command,
    )


@dataclass(frozen=True)
class _Grid:
    advisor: Advisor
    kernels: Mapping[int, Mapping[str, Point]]
    """By size and strategy."""

    def choices(
        self, batches: Sequence[int], passes: int = 1, source: Source = Source.ANY
    ) -> ChoiceMap | None:
        """At the sizes that have two or more strategies to choose from."""
        contests = {
            (size, count): Contest(options)
            for size in self.kernels
            for count in batches
            if len(options := self._options(Workload(size, count, passes, source))) > 1
        }
        if not contests:
            return None
        notes = _unranked_notes(self.advisor.advise(Workload(max(contests)[0], 1, passes, source)))
        notes += [SMALL_ARRAYS_NOTE] * Workload(min(contests)[0]).is_small
        return ChoiceMap(contests, passes, source is Source.PAGEABLE, notes)

    @property
    def covers_pageable(self) -> bool:
        """Without the cost of pinning or copying such data, those who do neither win by default."""
        return all(
            set(_lacking(self.advisor.advise(Workload(size, source=Source.PAGEABLE))))
            <= set(_lacking(self.advisor.advise(Workload(size))))
            for size in self.kernels
        )

    def _options(self, workload: Workload) -> dict[str, Option]:
        kernels = self.kernels[workload.size]
        return {
            each.strategy: Option(
                each.strategy,
                Range(each.seconds, each.low_seconds, each.high_seconds),
                each.extrapolated,
                each.pinned_bytes,
                each.free_stalls,
                busy_cpus(kernels[each.strategy].case),
            )
            for each in self.advisor.advise(workload).ranking
            if each.strategy in kernels and is_time(each.seconds)
        }


def _unranked_notes(advice: Advice) -> list[str]:
    unable = [left.strategy for left in advice.left_out if not left.lacking]
    notes = [f"Skipped or set aside: {listed(unable, 6)}."] if unable else []
    if lacking := _lacking(advice):
        count = counted(len(lacking), "strategy", "strategies")
        notes.append(f"The run lacks cases for {count}, which might win: {listed(lacking, 6)}.")
    return notes


def _lacking(advice: Advice) -> list[str]:
    return [left.strategy for left in advice.left_out if left.lacking]
