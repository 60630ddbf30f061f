"""Families that need no shape of their own, and those that this package has never seen."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.conditions import by_condition, conditions_of
from cumem.analysis.points import at_size, largest_size, points_of
from cumem.analysis.ranking import is_judged_by_rate
from cumem.analysis.view import View
from cumem.charts.chart import Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.families.ranked import MOST_PANELS, Ranked
from cumem.charts.marks.lines import DASHES
from cumem.charts.notes import unreached_note
from cumem.model import Case
from cumem.text.units import size_label


def plain_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    points = points_of(cases)
    by_rate = is_judged_by_rate(view.words.catalogue.family(cases[0].name.family), points)
    sizes = {case.name.size or 0 for case in cases}
    if 1 < len(sizes) <= MOST_PANELS and max(sizes) < 2 * min(sizes):  # too near for a log axis
        return [Ranked(view.words, cases, by_rate, sizes_apart=True).chart("by_size")]
    size = largest_size(cases)
    ranked = Ranked(view.words, at_size(cases, size), by_rate)
    found = ranked.conclusion.under(f"at {size_label(size)}")
    # A condition is drawn as a line's dashes, so more of them could not be told apart.
    few = len(by_condition(cases, conditions_of(cases))) <= len(DASHES)
    if few and (against_size := by_size_chart(view.words, cases, found, as_rate=by_rate)):
        return against_size
    chart = ranked.chart("ranked" if by_rate else "")
    return [replace(chart, notes=[*chart.notes, *unreached_note(cases, ranked.cases)])]
