"""Families that need no shape of their own, and those that this package has never seen."""

from collections.abc import Sequence

from cumem.analysis.points import at_size, largest_size, points_of
from cumem.analysis.ranking import is_judged_by_rate, rank
from cumem.catalogue import Family
from cumem.charts.chart import Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.families.ranked_times import ranked_times
from cumem.charts.marks.bars import MOST_BARS, Panel, bars_body, ranked_bars
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, leaders_note, unreached_note, whisker_note
from cumem.model import Case
from cumem.units import size_label


def plain_charts(family: Family, cases: Sequence[Case]) -> list[Chart]:
    as_rate = is_judged_by_rate(family, points_of(cases))
    subject = "bandwidth against size" if as_rate else "time against size"
    if against_size := by_size_chart(cases, subject, as_rate=as_rate):
        return against_size
    size = largest_size(cases)
    shown = at_size(cases, size)
    at = f" at {size_label(size)}" if size else ""
    points = points_of(shown)
    if not as_rate or len(points) > MOST_BARS:
        return [ranked_times(shown, f"time{at}", "time", "Shorter is faster.")]
    ranking = rank(points, by_rate=True)
    panel = Panel(rate_scale(), ranked_bars(ranking))
    notes = leaders_note(ranking) + whisker_note(points)
    notes += absence_notes(shown) + unreached_note(cases, shown)
    body = bars_body(list(panel.bars), [panel])
    return [Chart(family.name, "ranked", f"bandwidth{at}", "Longer is faster.", body, notes)]
