"""The fastest strategy by size and number of batches."""

from matplotlib.colors import to_hex, to_rgb

from cumem.advice import Advice, Source
from cumem.advice.grid import AdviceGrid, unranked_notes
from cumem.advice.names import KERNEL
from cumem.advice.workload import SMALL_ARRAYS_NOTE
from cumem.charts.chart import Chart
from cumem.charts.marks.grid import Cell, grid_body
from cumem.charts.palette import look_of
from cumem.units import counted, shorten, size_label, times

_BATCHES = (1, 10, 100, 1000, 10_000)
_TIE_TINT = 0.25


def winner_map(grid: AdviceGrid, passes: int = 1, source: Source = Source.ANY) -> list[Chart]:
    answers = [
        [grid.advise(size, batches, passes, source) for batches in _BATCHES] for size in grid.sizes
    ]
    if not any(len(advice.ranking) > 1 for row in answers for advice in row):
        return []
    start = "in pageable memory" if source is Source.PAGEABLE else "in any buffer"
    notes = [
        (
            f"Predicted for {KERNEL}, with getting, filling and releasing the memory. Rows: size "
            "per array. Colour: the route. Next: the runner-up's time. Pale: a tie, whose "
            "ranges overlap."
        ),
        *unranked_notes(answers[-1][0]),
    ]
    if answers[0][0].workload.is_small:
        notes.append(SMALL_ARRAYS_NOTE)
    if any(advice.ranking and advice.ranking[0].extrapolated for row in answers for advice in row):
        notes.append("~: extrapolated beyond the measured sizes.")
    body = grid_body(
        [size_label(size) for size in grid.sizes],
        [counted(batches, "batch", "batches") for batches in _BATCHES],
        [[_cell(advice) for advice in row] for row in answers],
    )
    title = f"Winner for data {start}, {counted(passes, 'pass', 'passes')}"
    reading = "Batch: new input in the same buffers. Pass: a kernel over it."
    return [Chart("winner", f"{source.value}_passes{passes}", title, reading, body, notes, 8.6)]


def _cell(advice: Advice) -> Cell:
    if not advice.ranking:
        return Cell("not measured")
    best = advice.ranking[0]
    memory, _, route = best.strategy.partition("/")
    colour = look_of(route).colour
    if advice.tied:
        margin = f"tie of {len(advice.tied)}"
        red, green, blue = (1 - _TIE_TINT * (1 - channel) for channel in to_rgb(colour))
        colour = to_hex((red, green, blue))
    elif advice.margin is None:
        margin = "no rival"
    elif advice.margin < 1:
        margin = f"next +{advice.margin:.0%}"
    else:
        margin = f"next {times(advice.margin + 1)}"
    lines = (shorten(memory, 20), shorten(route, 20), "~" * best.extrapolated + margin)
    return Cell("\n".join(lines), colour)
