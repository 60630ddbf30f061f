"""How many batches it takes for a costly set-up to pay off."""

from collections.abc import Mapping, Sequence

from cumem.advice import Advice
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import DASHES, Facet, Line, Multiples
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import look_of
from cumem.charts.points import Reading
from cumem.report.outlook import KERNEL, PLAIN_WAY, Outlook, unranked_notes
from cumem.units import shorten, size_label

_BATCHES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_TICKS = (1, 10, 100, 1000)
_MOST_LINES = 5
_HIGHEST_RATIO = 2
_Sweep = Mapping[int, Advice]


def break_even(outlook: Outlook) -> list[Chart]:
    sweeps = {size: {n: outlook.advise(size, n) for n in _BATCHES} for size in outlook.sizes}
    if not sweeps:
        return []
    ranking = sweeps[outlook.sizes[-1]][1].ranking
    plain = any(prediction.strategy == PLAIN_WAY for prediction in ranking)
    base = PLAIN_WAY if plain else min(ranking, key=lambda p: p.fixed_seconds).strategy
    rivals = _worth_drawing(list(sweeps.values()), base)
    facets = [
        Facet(f"{size_label(size)} per array", lines)
        for size, sweep in sweeps.items()
        if (lines := _lines(sweep, rivals, base))
    ]
    if not facets:
        return []
    multiples = Multiples(
        facets,
        "batches (log scale)",
        Scale(
            f"time, as a multiple of {shorten(base, 28)}'s",
            lambda ratio: f"{ratio:g}\N{MULTIPLICATION SIGN}",
        ),
        x_tick=lambda batches: f"{batches:,}",
        x_ticks=_TICKS,
        limit=(1, base),
        y_most=_HIGHEST_RATIO,
    )
    notes = [
        f"Predicted for one pass of {KERNEL}. Drawn: clear winners, then other routes' best.",
        f"A curve is out of sight while it takes more than {_HIGHEST_RATIO} times as long.",
        *unranked_notes(sweeps[outlook.sizes[-1]][1]),
    ]
    title = f"Break-even: when a strategy overtakes {base}"
    reading = "A strategy has paid for its set-up where its curve drops below the black line."
    return [Chart("break_even", "", title, reading, multiples.body, notes)]


def _worth_drawing(sweeps: Sequence[_Sweep], base: str) -> list[str]:
    winners = [lead.strategy for sweep in sweeps for lead in sweep[1].leads if not lead.tied]
    chosen = [strategy for strategy in dict.fromkeys(winners) if strategy != base]
    for prediction in sweeps[-1][_BATCHES[-1]].ranking:
        route = _route(prediction.strategy)
        if prediction.strategy != base and route not in map(_route, chosen):
            chosen.append(prediction.strategy)
    return chosen[:_MOST_LINES]


def _route(strategy: str) -> str:
    return strategy.partition("/")[2]


def _lines(sweep: _Sweep, rivals: Sequence[str], base: str) -> list[Line]:
    seconds = {n: {p.strategy: p.seconds for p in advice.ranking} for n, advice in sweep.items()}
    lines = []
    for index, rival in enumerate(rivals):
        ratios = {
            batches: times[rival] / times[base]
            for batches, times in seconds.items()
            if times.get(rival) and times.get(base)
        }
        twins = [_route(other) for other in rivals[:index]].count(_route(rival))
        readings = {batches: Reading(ratio, ratio, ratio) for batches, ratio in ratios.items()}
        if readings:
            dashes = DASHES[twins % len(DASHES)]
            lines.append(Line(rival, look_of(_route(rival)), readings, dashes, marked=False))
    return lines
