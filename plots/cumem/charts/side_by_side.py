"""Run against run: the same rows in one panel for each run, on one scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.comparison import comparable, difference, likeness, run_names, timed_families
from cumem.analysis.conditions import by_condition, conditions_of
from cumem.analysis.points import Point, is_resident, points_of, series_of
from cumem.analysis.pooling import catalogue_of_all
from cumem.analysis.ranking import is_judged_by_rate, rank
from cumem.analysis.view import View
from cumem.analysis.words import Words, condition
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, rate_bar, time_bar
from cumem.charts.marks.scales import rate_scale, time_scale
from cumem.charts.notes import absence, absence_notes, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case
from cumem.model.catalogue import Family
from cumem.text import units

_MOST_WIDE_PANELS = 2


def side_by_side_charts(views: Sequence[View]) -> list[Chart]:
    """One chart for each family with a size that two runs measured."""
    charts = (_chart(family, views) for family in timed_families(views))
    return [chart for chart in charts if chart]


def _chart(family: Family, views: Sequence[View]) -> Chart | None:
    words = Words(catalogue_of_all([view.whole for view in views])).of(family.name)
    is_foreign, names = views[0].whole.is_foreign, run_names(views)
    if not (runs := comparable([view.families.get(family.name, []) for view in views])):
        return None
    notes = [
        f"{name}: {note}"
        for name, cases in zip(names, runs, strict=True)
        for note in _resident_note(cases) + absence_notes(cases, *family.axes)
    ]
    runs = [[case for case in cases if not is_resident(case)] for cases in runs]
    shown = [case for cases in runs for case in cases]
    points = points_of(shown)
    fixed = [axis for axis in conditions_of(shown) if len(by_condition(shown, [axis])) == 1]
    as_rate = is_judged_by_rate(family, points)

    def row(case: Case) -> str:
        return case.identity if is_foreign else series_of(case, *fixed)

    first = {row(point.case): point for point in points_of(runs[0])}

    is_narrow = len(views) > _MOST_WIDE_PANELS

    def bar(point: Point) -> Bar:
        own = _bar(point, first.get(row(point.case)), as_rate, "\n" if is_narrow else " ")
        return replace(own, colour=look_of(None).colour) if is_foreign else own

    scale = rate_scale() if as_rate else time_scale("time", [point.seconds for point in points])
    panels = [
        Panel(
            scale,
            {row(point.case): bar(point) for point in points_of(cases)},
            title=name,
            gaps={row(case): absence(case) for case in cases},
        )
        for name, cases in zip(names, runs, strict=True)
    ]
    rows = list(dict.fromkeys(row(p.case) for cases in runs for p in rank(points_of(cases)).points))
    in_runs = Counter(name for cases in runs for name in set(map(row, cases)))
    alone = sum(in_runs[name] == 1 for name in rows)
    if len(rows) / 2 < alone < len(rows):
        rows = [name for name in rows if in_runs[name] > 1]
        notes.append(f"Not drawn: {units.counted(alone, 'row')} that only one run has.")
    if len(rows) > MOST_BARS:
        notes.append(f"Only the first {MOST_BARS} of {len(rows)} rows are drawn.")
    ratio = f"In brackets: the {'rate' if as_rate else 'time'} relative to the first panel."
    parameters = points[0].case.name.parameters
    parts = [f"{axis}:{parameters[axis]}" for axis in ["size"] * bool(points[0].size) + fixed]
    found, *others = (difference(runs[0], runs[n], names[0], names[n]) for n in range(1, len(runs)))
    return Chart(
        family.name,
        "runs",
        ", ".join(filter(None, ("run against run", condition(parts)))),
        found.adding(*(f"{other.headline}." for other in others)),
        bars_body(list(map(words.label, rows[:MOST_BARS])), panels),
        notes,
        footer=f"{ratio} {whisker_note(points)}",
    )


def _bar(point: Point, first: Point | None, as_rate: bool, gap: str) -> Bar:
    suffix = ""
    if first and first.case is not point.case:
        ratio = point.rate.value / first.rate.value if as_rate else point.seconds / first.seconds
        remarks = filter(None, (units.times(ratio), likeness(point, first)))
        suffix = f"{gap}({', '.join(remarks)})"
    return rate_bar(point, suffix) if as_rate else time_bar(point, suffix)


def _resident_note(cases: Sequence[Case]) -> list[str]:
    values = [
        f"{p.series} {units.rate(p.rate.value) if p.has_rate else units.duration(p.seconds)}"
        for p in points_of(cases)
        if is_resident(p.case)
    ]
    return [f"Already on the GPU, not drawn: {units.listed(values, 4)}."] if values else []
