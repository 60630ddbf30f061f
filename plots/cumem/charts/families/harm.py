"""One thing timed beside another, against its time alone."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist

from cumem.analysis.conditions import by_condition, panel_axes
from cumem.analysis.harm import neighbours, scene, slowdown, worst_harm
from cumem.analysis.intervals import is_time
from cumem.analysis.points import Point, at_size, grouped, points_of, series_of
from cumem.analysis.side_effects import idle_seconds
from cumem.analysis.view import View
from cumem.analysis.words import Label, Words, capitalised
from cumem.charts.chart import Chart
from cumem.charts.families.ranked import MOST_PANELS
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, dot_key, mark_key, time_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import absence, absence_notes, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case
from cumem.text.sizes import format_size
from cumem.text.units import factor, size_label

_QUANTILES = {
    "call_p50_seconds": ("x", "Median call"),
    "call_p99_seconds": ("d", "p99 of the calls"),
}


def harm_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    """At the size that has most cases, and at the largest."""
    points = points_of(cases)
    if not all(idle_seconds(point.case) for point in points):
        return []
    by_size = grouped(points, lambda point: point.size)
    fullest = max(by_size, key=lambda size: (len(by_size[size]), size))
    shown, axes = at_size(cases, fullest), panel_axes(cases, MOST_PANELS)
    charts = [_chart(view.words, shown, axes, "")]
    charts += [_chart(view.words, own, axes, side, side) for side, own in neighbours(shown)]
    if (largest := max(by_size)) != fullest:
        charts.append(_chart(view.words, at_size(cases, largest), axes, format_size(largest)))
    return charts


def _chart(
    words: Words, cases: Sequence[Case], axes: Sequence[str], view: str, side: str = ""
) -> Chart:
    points = points_of(cases)
    scale = time_scale("time", log=True)
    panels = [
        Panel(
            scale,
            {series_of(point.case, *axes): _bar(point) for point in points_of(own)},
            title=capitalised("\n".join(scene(parts))),
            gaps={series_of(case, *axes): absence(case) for case in own},
        )
        for parts, own in by_condition(cases, axes).items()
    ]
    worst_first = sorted(points, key=slowdown, reverse=True)
    rows = list(dict.fromkeys(series_of(point.case, *axes) for point in worst_first))[:MOST_BARS]
    quantiles = [look for key, look in _QUANTILES.items() if any(key in c.counters for c in cases)]
    keys: dict[Label, Artist] = {
        Label("Alone"): dot_key(None),
        **{Label(name): mark_key(marker) for marker, name in quantiles},
        Label("Longest call" if quantiles else "Beside the other"): dot_key(look_of(None).colour),
    }
    at = f", at {size_label(points[0].size)}" if points[0].size else ""
    return Chart(
        cases[0].name.family,
        view,
        f"the {side}'s own time{at}" if side else f"time against the time alone{at}",
        worst_harm(words, cases, axes, side),
        bars_body(list(map(words.label, rows)), panels, keys),
        absence_notes(cases, *axes),
        footer=f"In brackets: the time over the time alone. {whisker_note(points)}",
        summary=side and f"The same cases as in its main chart, but the time is the {side}'s.",
    )


def _bar(point: Point) -> Bar:
    counters = point.case.counters
    return replace(
        time_bar(point, f"\n({factor(slowdown(point))})"),
        colour=look_of(None).colour,
        start=idle_seconds(point.case),
        marks=[(counters[k], m) for k, (m, _) in _QUANTILES.items() if is_time(counters.get(k, 0))],
    )
