"""The chart of how many batches it takes for a costly set-up to pay off."""

from collections.abc import Mapping, Sequence

from cumem.advice.break_even import break_even, route_of
from cumem.advice.grid import AdviceGrid, unranked_notes
from cumem.advice.names import KERNEL
from cumem.analysis.ranges import Range
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import DASHES, Facet, Line, Multiples
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import look_of
from cumem.units import shorten, size_label

_TICKS = (1, 10, 100, 1000)
_HIGHEST_RATIO = 2


def break_even_charts(grid: AdviceGrid) -> list[Chart]:
    if not (found := break_even(grid)):
        return []
    facets = [
        Facet(
            f"{size_label(size)} per array",
            [_line(rival, own, found.rivals) for rival, own in ratios.items()],
        )
        for size, ratios in found.ratios.items()
    ]
    multiples = Multiples(
        facets,
        "batches (log scale)",
        Scale(
            f"time, as a multiple of {shorten(found.base, 28)}'s",
            lambda ratio: f"{ratio:g}\N{MULTIPLICATION SIGN}",
        ),
        x_tick=lambda batches: f"{batches:,}",
        x_ticks=_TICKS,
        limit=(1, found.base),
        y_most=_HIGHEST_RATIO,
    )
    notes = [
        f"Predicted for one pass of {KERNEL}. Drawn: clear winners, then other routes' best.",
        f"A curve is out of sight while it takes more than {_HIGHEST_RATIO} times as long.",
        *unranked_notes(grid.advise(grid.sizes[-1], 1)),
    ]
    title = f"Break-even: when a strategy overtakes {found.base}"
    reading = "A strategy has paid for its set-up where its curve drops below the black line."
    return [Chart("break_even", "", title, reading, multiples.body, notes)]


def _line(rival: str, ratios: Mapping[int, float], rivals: Sequence[str]) -> Line:
    route = route_of(rival)
    twins = [route_of(other) for other in rivals[: rivals.index(rival)]].count(route)
    readings = {batches: Range(ratio, ratio, ratio) for batches, ratio in ratios.items()}
    return Line(rival, look_of(route), readings, DASHES[twins % len(DASHES)], marked=False)
