"""The plainest chart: the time of each case, shortest first."""

from collections.abc import Sequence

from cumem.analysis.points import points_of
from cumem.analysis.ranking import rank
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import Panel, bars_body, ranked_bars
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import absence_notes, leaders_note, whisker_note
from cumem.model import Case


def ranked_times(cases: Sequence[Case], subject: str, axis: str, reading: str) -> Chart:
    """`cases` are of one family and one size."""
    ranking = rank(points_of(cases))
    bars = ranked_bars(ranking)
    points = ranking.points[: len(bars)]
    panel = Panel(time_scale(axis, [point.seconds for point in points]), bars)
    notes = leaders_note(ranking) + whisker_note(points) + absence_notes(cases)
    if len(points) < len(ranking.points):
        notes.append(f"Only the fastest {len(points)} of {len(ranking.points)} cases are drawn.")
    return Chart(cases[0].name.family, "", subject, reading, bars_body(list(bars), [panel]), notes)
