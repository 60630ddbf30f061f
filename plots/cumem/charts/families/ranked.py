"""A family at one size, fastest first, with a panel for each condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cumem.analysis.conclusions import by_panel
from cumem.analysis.conditions import by_condition, panel_axes
from cumem.analysis.points import Point, points_of, series_of
from cumem.analysis.ranking import Ranking, rank_strategies
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Label, Words, capitalised, condition
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Panel, bars_body, ranked_bars
from cumem.charts.marks.scales import Scale, rate_scale, time_scale
from cumem.charts.notes import absence, absence_notes, ranking_note
from cumem.model import Case
from cumem.text.units import size_label

MOST_PANELS = 4


@dataclass(frozen=True)
class Ranked:
    words: Words
    cases: Sequence[Case]
    """Of one size, unless `sizes_apart`. At least one has a time."""
    by_rate: bool
    sizes_apart: bool = False
    """Each size gets a panel."""

    @cached_property
    def axes(self) -> list[str]:
        return ["size"] if self.sizes_apart else panel_axes(self.cases, MOST_PANELS)

    @cached_property
    def groups(self) -> dict[str, list[Case]]:
        """Under their condition in words."""
        groups = by_condition(self.cases, self.axes).items()
        return {condition(parts): own for parts, own in groups if points_of(own)}

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {
            where: rank_strategies(self.words.catalogue, points_of(own), by_rate=self.by_rate)
            for where, own in self.groups.items()
        }

    @cached_property
    def points(self) -> list[Point]:
        return [point for ranking in self.rankings.values() for point in ranking.points]

    @property
    def rows(self) -> list[Label]:
        return list(map(self.words.label, self._series[:MOST_BARS]))

    @property
    def conclusion(self) -> Conclusion:
        return by_panel(self.words, self.rankings, *self.axes)

    @property
    def notes(self) -> list[str]:
        return absence_notes(self.cases, *self.axes)

    @property
    def footer(self) -> str:
        cut = f"Only the fastest {MOST_BARS} of {len(self._series)} are drawn. "
        return cut * (len(self._series) > MOST_BARS) + ranking_note(self.points)

    def panels(self, scale: Scale | None = None) -> list[Panel]:
        seconds = [point.seconds for point in self.points]
        scale = scale or (rate_scale() if self.by_rate else time_scale("time", seconds))
        return [
            Panel(
                scale,
                ranked_bars(ranking, *self.axes),
                title=capitalised(where).replace(", ", ",\n"),
                gaps={series_of(case, *self.axes): absence(case) for case in self.groups[where]},
            )
            for where, ranking in self.rankings.items()
        ]

    def chart(self, view: str) -> Chart:
        size = 0 if self.sizes_apart else self.points[0].size
        at = f" at {size_label(size)}" if size else ""
        return Chart(
            self.cases[0].name.family,
            view,
            ("bandwidth" if self.by_rate else "time") + at,
            self.conclusion,
            bars_body(self.rows, self.panels()),
            self.notes,
            footer=self.footer,
        )

    @cached_property
    def _series(self) -> list[str]:
        return list(dict.fromkeys(series_of(point.case, *self.axes) for point in self.points))
