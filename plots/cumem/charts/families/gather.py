"""Scattered rows: bandwidth against the length of a row."""

from collections.abc import Sequence

from cumem.analysis.points import Point, grouped, is_drawable, points_of, series_of
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import DASHES, Facet, Line, Multiples
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case


def gather_charts(cases: Sequence[Case]) -> list[Chart]:
    cases = [case for case in cases if case.name.size_parameter("row")]
    points = points_of(cases)
    if not points or not all(point.has_rate for point in points):
        return []
    lines: list[Line] = []
    for series, group in grouped(cases, lambda case: series_of(case, "row")).items():
        look = look_of(group[0].name.route)
        readings = {
            case.name.size_parameter("row") or 0: Point(case).rate if is_drawable(case) else None
            for case in group
        }
        twins = sum(line.look == look for line in lines)
        if any(readings.values()):
            lines.append(Line(series, look, readings, DASHES[twins % len(DASHES)]))
    return [
        Chart(
            cases[0].name.family,
            "",
            "bandwidth against the length of a row",
            "With zero_copy a kernel fetches the rows; otherwise CPU threads gather them first.",
            Multiples([Facet("", lines)], "length of a row (log scale)", rate_scale()).body,
            whisker_note(points) + absence_notes(cases, "row"),
        )
    ]
