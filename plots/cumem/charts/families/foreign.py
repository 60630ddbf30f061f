"""Another project's benchmarks. They may do different work, so none is called a winner."""

from collections.abc import Sequence

from cumem.analysis.conclusions import spread
from cumem.analysis.points import Point, points_of
from cumem.analysis.words import Label
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body
from cumem.charts.marks.scales import rate_scale, time_scale
from cumem.charts.notes import absence, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case
from cumem.text.units import GIGA, duration, number, shorten


def foreign_chart(family: str, cases: Sequence[Case]) -> Chart:
    """In the file's order, since a name's arguments usually rise."""
    shown, points = cases[:MOST_BARS], points_of(cases)
    drawn, colour = points_of(shown), look_of(None).colour
    gaps = {case.identity: absence(case) for case in shown}
    times = {p.case.identity: Bar(p.spread, duration(p.seconds), colour) for p in drawn}
    panels = [Panel(time_scale("time", [point.seconds for point in drawn]), times, gaps=gaps)]
    if rates := {p.case.identity: _rate(p, colour) for p in drawn if p.has_rate}:
        panels.append(Panel(rate_scale(), rates, gaps=gaps | dict.fromkeys(times, "no rate")))
    notes = [f"{shorten(c.identity, 80)}: {shorten(c.reason, 160)}" for c in shown if c.reason]
    footer = whisker_note(drawn)
    if len(shown) < len(cases):
        footer = f"Only the first {MOST_BARS} of {len(cases)} are drawn. {footer}"
    body = bars_body([Label(case.identity) for case in shown], panels)
    return Chart(family, "", "time of each benchmark", spread(points), body, notes, footer=footer)


def _rate(point: Point, colour: str) -> Bar:
    return Bar(point.as_rate(point.spread), number(point.rate.value / GIGA), colour)
