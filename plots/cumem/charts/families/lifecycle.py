"""What it costs to get memory and give it back, phase by phase."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.patches import Patch

from cumem.analysis.points import Point, at_size, largest_size, points_of
from cumem.analysis.ranking import rank
from cumem.charts.chart import Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.marks.bars import Bar, Panel, bars_body, ranked_bars, time_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import absence_notes, leaders_note, unreached_note, whisker_note
from cumem.charts.palette import PHASES, REFERENCE
from cumem.model import Case
from cumem.units import size_label

_PHASES = {
    "allocate_seconds": "allocate",
    "touch_seconds": "first touch",
    "pin_seconds": "pin",
    "unpin_seconds": "unpin",
    "free_seconds": "free",
}


def lifecycle_charts(cases: Sequence[Case]) -> list[Chart]:
    size = largest_size(cases)
    shown = at_size(cases, size)
    ranking = rank(points_of(shown))
    panel = Panel(time_scale("time"), ranked_bars(ranking, bar=_stacked))
    keys: dict[str, Artist] = {
        label: Patch(color=colour) for label, colour in zip(_PHASES.values(), PHASES, strict=False)
    }
    notes = ["A call that allocates and pins in one step counts as allocate, its release as free."]
    notes += leaders_note(ranking) + whisker_note(ranking.points)
    chart = Chart(
        cases[0].name.family,
        "",
        f"time by phase at {size_label(size)}",
        "Each bar is paid once for a buffer, so reusing the buffer spreads it over the uses.",
        bars_body(list(panel.bars), [panel], keys),
        notes + absence_notes(shown) + unreached_note(cases, shown),
    )
    return [chart, *by_size_chart(cases, "time against size", as_rate=False)]


def _stacked(point: Point) -> Bar:
    phases = [max(point.case.counters.get(counter, 0), 0) for counter in _PHASES]
    if not sum(phases):
        return replace(time_bar(point), colour=REFERENCE)
    # Over repetitions each phase is a median of its own, and those need not add up.
    lengths = [phase * point.seconds / sum(phases) for phase in phases]
    return replace(time_bar(point), parts=list(zip(lengths, PHASES, strict=False)))
