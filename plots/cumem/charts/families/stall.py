"""Which calls wait for a kernel that has nothing to do with them."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.conditions import by_condition, panel_axes
from cumem.analysis.intervals import is_time
from cumem.analysis.points import Point, points_of, series_of
from cumem.analysis.side_effects import idle_seconds, waits
from cumem.analysis.side_findings import who_waits
from cumem.analysis.view import View
from cumem.analysis.words import Label, capitalised, condition
from cumem.charts.chart import Chart
from cumem.charts.families.ranked import MOST_PANELS
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, dot_key, time_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import absence, absence_notes, whisker_note
from cumem.charts.palette import ALERT, look_of
from cumem.model import Case
from cumem.text.units import round_duration


def stall_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    points, axes = points_of(cases), panel_axes(cases, MOST_PANELS)
    calls = {condition(parts): own for parts, own in by_condition(cases, axes).items()}
    blocker = max(point.case.counters.get("blocker_seconds", 0) for point in points)
    scale = time_scale("time of the call", log=True)
    panels = [
        Panel(
            scale,
            {series_of(point.case, *axes): _bar(point) for point in points_of(own)},
            title=capitalised(call),
            limit=(blocker, f"The kernel: {round_duration(blocker)}") if is_time(blocker) else None,
            gaps={series_of(case, *axes): absence(case) for case in own},
        )
        for call, own in calls.items()
    ]
    keys = {
        Label("GPU idle"): dot_key(None),
        Label("GPU busy"): dot_key(look_of(None).colour),
        Label("GPU busy, and the call waits"): dot_key(ALERT),
    }
    rows = list(dict.fromkeys(series_of(point.case, *axes) for point in points))[:MOST_BARS]
    measured = {call: own for call, group in calls.items() if (own := points_of(group))}
    return [
        Chart(
            cases[0].name.family,
            "",
            "who waits",
            who_waits(view.words, measured, *axes),
            bars_body(list(map(view.words.label, rows)), panels, keys),
            absence_notes(cases, *axes),
            footer=whisker_note(points),
        )
    ]


def _bar(point: Point) -> Bar:
    bar = time_bar(point, " waits" if waits(point.case) else "")
    colour = ALERT if waits(point.case) else look_of(None).colour
    return replace(bar, start=idle_seconds(point.case), colour=colour)
