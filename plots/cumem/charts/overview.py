"""The first slide: a few strategies on one axis, each named by its CUDA call."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.intervals import Interval
from cumem.analysis.overview import Overview, compare_runs
from cumem.analysis.points import PAYLOAD_COUNTERS
from cumem.analysis.ranking import rank
from cumem.analysis.words import Label
from cumem.charts.chart import Body, Chart
from cumem.charts.marks.bars import Panel, bars_body, ranked_bars
from cumem.charts.marks.lines import DASHES, Facet, Line, Multiples
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, ranking_note
from cumem.charts.palette import distinct_looks
from cumem.text import units

OVERVIEW = "overview"


def overview_chart(runs: Sequence[Overview], names: Sequence[str] = ("",)) -> Chart:
    """Of one family. Several runs share the axis, and their dashes tell them apart."""
    first = runs[0]
    sizes = {size for run in runs for size in run.sizes}
    if len(sizes) > 1:
        is_two_way = all(first.points[0].case.counters.get(key) for key in PAYLOAD_COUNTERS)
        both = " in both directions together," * is_two_way
        subject = f"bandwidth against size,{both} with allocation not timed"
        body, footer = _lines(runs, names), ""
    else:
        subject = f"bandwidth at {units.size_label(first.sizes[0])} per array"
        body, footer = _bars(runs, names), ranking_note(first.points)
    return Chart(
        OVERVIEW,
        "",
        f"{units.shorten(first.family.label, 80)}: {subject}",
        compare_runs(runs, names) if len(runs) > 1 else first.conclusion,
        body,
        [first.family.summary, *(note for run in runs for note in absence_notes(run.cases))],
        footer=(first.caveat if len(runs) == 1 else "") or footer,
    )


def streaming_chart(kernels: Sequence[Overview]) -> Chart:
    """`kernels` are of one run and one size."""
    size = units.size_label(kernels[0].sizes[0])
    titles = [kernel.family.name.removeprefix("stream_").capitalize() for kernel in kernels]
    return Chart(
        OVERVIEW,
        "streaming",
        f"Streaming kernels: bandwidth at {size} per array",
        kernels[0].conclusion_over(kernels),
        _bars(kernels, titles),
        [f"{title}: {k.family.summary}" for title, k in zip(titles, kernels, strict=True)],
        footer=ranking_note([point for kernel in kernels for point in kernel.points]),
    )


def _lines(runs: Sequence[Overview], names: Sequence[str]) -> Body:
    looks = distinct_looks([strategy for run in runs for strategy in run.lines])
    lines = []
    for number, (name, run) in enumerate(zip(names, runs, strict=True)):
        for strategy, points in run.lines.items():
            rates = {point.size: point.rate.value for point in points}
            readings: dict[int, Interval | None] = dict.fromkeys(run.sizes_tried(strategy))
            readings |= {size: Interval(rate, rate, rate) for size, rate in rates.items()}
            how = f"{units.rate(rates[max(rates)])}, {run.how(strategy)}"
            end = (run.view.words.call(strategy), f"{name}: {how}" if name else how)
            dashes = DASHES[number % len(DASHES)]
            lines.append(Line(Label(""), looks[strategy], readings, dashes, end=end))
    return Multiples([Facet("", lines)], "size per array (log scale)", rate_scale()).body


def _bars(columns: Sequence[Overview], titles: Sequence[str]) -> Body:
    rows = {
        strategy: Label(strategy, f"{column.view.words.call(strategy)}\n{column.how(strategy)}")
        for column in columns
        for strategy in column.lines
    }
    looks, scale = distinct_looks(list(rows)), rate_scale("GB/s")
    panels = [
        Panel(
            scale,
            {
                strategy: replace(bar, colour=looks[strategy].colour)
                for strategy, bar in ranked_bars(rank(column.points, by_rate=True)).items()
            },
            units.shorten(title, 40),
        )
        for title, column in zip(titles, columns, strict=True)
    ]
    return bars_body(list(rows.values()), panels)
