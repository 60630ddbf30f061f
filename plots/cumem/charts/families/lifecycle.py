"""What it costs to get memory and give it back, phase by phase."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.patches import Patch

from cumem.analysis.conclusions import fastest
from cumem.analysis.points import Point, at_size, largest_size, points_of
from cumem.analysis.ranking import rank_strategies
from cumem.analysis.statement import Conclusion
from cumem.analysis.view import View
from cumem.analysis.words import Label
from cumem.charts.chart import Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.marks.bars import Bar, Panel, bars_body, ranked_bars, time_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import BOLD, absence_notes, unreached_note, whisker_note
from cumem.charts.palette import PHASES, REFERENCE
from cumem.model import Case
from cumem.text.units import size_label

_PHASES = {
    "allocate_seconds": "Allocate",
    "touch_seconds": "First touch",
    "pin_seconds": "Pin",
    "unpin_seconds": "Unpin",
    "free_seconds": "Free",
}


def lifecycle_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    size, words = largest_size(cases), view.words
    shown = at_size(cases, size)
    ranking = rank_strategies(words.catalogue, points_of(shown))
    panel = Panel(time_scale("time"), ranked_bars(ranking, bar=_stacked))
    keys: dict[Label, Artist] = {
        Label(phase): Patch(color=colour)
        for phase, colour in zip(_PHASES.values(), PHASES, strict=False)
    }
    notes = ["A call that allocates and pins in one step counts as allocate, its release as free."]
    found = fastest(words, ranking)
    chart = Chart(
        cases[0].name.family,
        "",
        f"time by phase at {size_label(size)}",
        Conclusion(found.headline, "An array costs this once, however often it is used."),
        bars_body(list(map(words.label, panel.bars)), [panel], keys),
        notes + absence_notes(shown) + unreached_note(cases, shown),
        footer=f"{BOLD} {whisker_note(ranking.points)}",
    )
    at_largest = Conclusion(found.headline).under(f"at {size_label(size)}")
    by_size = by_size_chart(words, cases, at_largest, as_rate=False)
    return [chart, *(replace(each, is_finding=False) for each in by_size)]


def _stacked(point: Point) -> Bar:
    phases = [max(point.case.counters.get(counter, 0), 0) for counter in _PHASES]
    if not sum(phases):
        return replace(time_bar(point), colour=REFERENCE)
    # Over repetitions each phase is a median of its own, and those need not add up.
    lengths = [phase * point.seconds / sum(phases) for phase in phases]
    return replace(time_bar(point), parts=list(zip(lengths, PHASES, strict=False)))
