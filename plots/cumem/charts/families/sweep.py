"""Scattered rows or blocks: bandwidth against their length, a panel for each count of them."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.conditions import by_condition, conditions_of, swept_axis
from cumem.analysis.crossovers import crossovers
from cumem.analysis.points import Point, grouped, points_of, series_of
from cumem.analysis.side_effects import busy_cpus
from cumem.analysis.view import View
from cumem.analysis.words import Label, Words, capitalised, condition
from cumem.charts.chart import Chart
from cumem.charts.families.ranked import Ranked
from cumem.charts.marks.lines import MOST_FACETS, Facet, Line, Multiples, dashes_of
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case


def sweep_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    points, swept = points_of(cases), swept_axis(cases)
    if not swept or not all(point.has_rate for point in points):
        return []
    axes, words = conditions_of(cases), view.words.of(cases[0].name.family)
    groups = by_condition(cases, [axis for axis in axes if axis != swept])
    panels = {condition(parts): own for parts, own in groups.items() if points_of(own)}
    found = crossovers(words, panels, swept, *axes)
    if len(by_condition(cases, [swept])) == 1:
        return [replace(Ranked(words, cases, by_rate=True).chart(""), conclusion=found)]
    by_series = grouped(points, lambda point: series_of(point.case, *axes))
    dashes = dashes_of(by_series)

    def line(series: str, own: Sequence[Case]) -> Line:
        rates = {p.case.identity: p.as_rate(p.spread) for p in points_of(own)}
        readings = {case.name.size_parameter(swept) or 0: rates.get(case.identity) for case in own}
        return Line(
            _label(words, series, by_series[series]),
            look_of(own[0].name.route),
            readings,
            dashes[series],
        )

    facets = [
        Facet(
            capitalised(where),
            [
                line(series, group)
                for series, group in grouped(own, lambda case: series_of(case, *axes)).items()
                if series in dashes
            ],
        )
        for where, own in list(panels.items())[:MOST_FACETS]
    ]
    return [
        Chart(
            cases[0].name.family,
            "",
            f"bandwidth against the length of a {swept}",
            found,
            Multiples(facets, f"length of a {swept} (log scale)", rate_scale()).body,
            absence_notes(cases, *axes),
            footer=whisker_note(points),
        )
    ]


def _label(words: Words, series: str, points: Sequence[Point]) -> Label:
    label = words.label(series)
    if words.catalogue.block_route(points[0].case.name.route or "").needs_even_rows:
        return replace(label, plain=f"{label.text} (not ranked)")
    cpus = max(busy_cpus(point.case) for point in points)
    return replace(label, plain=f"{words.plain(series)} (up to {cpus} CPUs)") if cpus else label
