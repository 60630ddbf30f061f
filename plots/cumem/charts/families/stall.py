"""Which calls wait for a kernel that has nothing to do with them."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from cumem.analysis.points import Point, grouped, points_of, series_of
from cumem.analysis.ranges import is_time
from cumem.analysis.side_effects import waits
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import Bar, Panel, bars_body, time_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import absence, absence_notes, whisker_note
from cumem.charts.palette import ALERT, MUTED, look_of
from cumem.model import Case
from cumem.units import round_duration


def stall_charts(cases: Sequence[Case]) -> list[Chart]:
    points = points_of(cases)
    blocker = max(point.case.counters.get("blocker_seconds", 0) for point in points)
    scale = time_scale("time of the call", log=True)
    panels = [
        Panel(
            scale,
            {_row(point.case): _bar(point) for point in points_of(group)},
            title=call,
            limit=(blocker, f"the kernel: {round_duration(blocker)}") if is_time(blocker) else None,
            gaps={_row(case): absence(case) for case in group},
        )
        for call, group in grouped(cases, lambda c: c.name.parameters.get("call", "")).items()
    ]
    keys: dict[str, Artist] = {
        "GPU idle": Line2D([], [], ls="", marker="o", color=MUTED, markerfacecolor="white"),
        "GPU busy": Line2D([], [], ls="", marker="o", ms=9, color=look_of(None).colour),
        "GPU busy, and the call waits": Line2D([], [], ls="", marker="o", ms=9, color=ALERT),
    }
    return [
        Chart(
            cases[0].name.family,
            "",
            "who waits",
            "A dot on the dashed line is a call that waited for the whole kernel.",
            bars_body(list(dict.fromkeys(_row(point.case) for point in points)), panels, keys),
            whisker_note(points) + absence_notes(cases, "call"),
        )
    ]


def _row(case: Case) -> str:
    return series_of(case, "call")


def _bar(point: Point) -> Bar:
    idle = point.case.counters.get("idle_seconds", 0)
    bar = time_bar(point, " waits" if waits(point.case) else "")
    return replace(
        bar,
        start=idle if is_time(idle) else None,
        colour=ALERT if waits(point.case) else bar.colour,
    )
