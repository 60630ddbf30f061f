"""The chart of how many batches it takes for a costly set-up to pay off."""

from cumem.analysis.break_even import break_even
from cumem.analysis.choices import Forecast
from cumem.analysis.decision import KERNEL
from cumem.analysis.ranges import Range
from cumem.analysis.words import Words
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import Facet, Line, Multiples, dashes_of
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import look_of
from cumem.text.units import size_label

_TICKS = (1, 10, 100, 1000)
_HIGHEST_RATIO = 2


def break_even_charts(words: Words, forecast: Forecast) -> list[Chart]:
    sweep, choices = forecast.sweep, forecast.any_buffer
    if not (sweep and choices and (found := break_even(sweep, choices))):
        return []
    dashes = dashes_of(found.ratios)

    def line(rival: str, size: int) -> Line:
        readings = {n: Range(ratio, ratio, ratio) for n, ratio in found.ratios[rival][size].items()}
        look = look_of(rival.partition("/")[2])
        return Line(words.label(rival), look, readings, dashes[rival], marked=False)

    facets = [
        Facet(f"{size_label(size)} per array", lines)
        for size in sweep.sizes
        if (lines := [line(rival, size) for rival, own in found.ratios.items() if size in own])
    ]
    multiples = Multiples(
        facets,
        "batches (log scale)",
        Scale("time over the baseline's (lower is better)", "{:g}\N{MULTIPLICATION SIGN}".format),
        x_tick=lambda batches: f"{batches:,}",
        x_ticks=_TICKS,
        limit=(1, words.plain(found.base)),
        y_most=_HIGHEST_RATIO,
    )
    notes = [
        "The title counts only a gain that is beyond a tie, which may come later.",
        f"The axis stops at {_HIGHEST_RATIO} times the baseline's time.",
        f"Predicted for one pass of {KERNEL}. Drawn: the map's choices, then other routes' best.",
        *sweep.notes,
    ]
    subject = "Break-even: when a set-up has paid off"
    footer = "Predicted. A set-up has paid off where its curve drops below the dashed line."
    title = found.conclusion(words)
    return [Chart("break_even", "", subject, title, multiples.body, notes, footer=footer)]
