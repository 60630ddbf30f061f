"""The chart of how many batches it takes for a costly set-up to pay off."""

from cumem.advice import Candidate
from cumem.advice.summary import Forecast
from cumem.analysis.intervals import Interval
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Words
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import Facet, Line, Multiples, dashes_of
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import distinct_looks
from cumem.text.units import size_label

_BATCHES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_TICKS = (1, 10, 100, 1000)
_HIGHEST_RATIO = 2
_MOST_LINES, _MOST_FACETS = 5, 5


def break_even_charts(words: Words, forecast: Forecast) -> list[Chart]:
    """The curves of the first map's choices, if the typical one beats plain cudaMemcpy."""
    if not forecast.maps:
        return []
    choices = forecast.maps[0]
    typical = forecast.advisor.with_estimate(choices.typical)
    choice, baseline = typical.choice, typical.baseline
    if not (choice and baseline and (payback := typical.payback_batches)):
        return []
    names = [name for name in choices.choices if name != baseline.name][:_MOST_LINES]
    looks, dashes = distinct_looks(names), dashes_of(names)

    def lines(size: int) -> list[Line]:
        decision = forecast.advisor.with_estimate(choices.typical_at(size)).scalable
        own, plain = {each.name: each for each in decision.candidates}, decision.baseline
        ratios = {name: _ratios(own[name], plain) for name in names if plain and name in own}
        return [Line(words.label(n), looks[n], ratios[n], dashes[n], marked=False) for n in ratios]

    step = 1 + len(choices.sizes) // (_MOST_FACETS + 1)
    sizes = sorted({*choices.sizes[::-step], choices.typical_size})
    facets = [Facet(f"{size_label(s)} per array", lines(s)) for s in sizes]
    multiples = Multiples(
        [facet for facet in facets if facet.lines],
        "batches (log scale)",
        Scale("time over the baseline's (lower is better)", "{:g}\N{MULTIPLICATION SIGN}".format),
        x_tick=lambda batches: f"{batches:,}",
        x_ticks=_TICKS,
        limit=(1, words.plain(baseline.name)),
        y_most=_HIGHEST_RATIO,
    )
    when = "from the first batch" if payback == 1 else f"after {payback:,} batches"
    title = f"At {size_label(choices.typical_size)}, {words.said(choice.name)}"
    return [
        Chart(
            "break_even",
            "",
            "Break-even: when a set-up has paid off",
            Conclusion(f"{title} beats plain cudaMemcpy {when}"),
            multiples.body,
            ["For one pass of vector add. The curves are those of the map's choices."],
            footer="Estimated. A set-up has paid off where its curve drops below the dashed line.",
        )
    ]


def _ratios(candidate: Candidate, baseline: Candidate) -> dict[int, Interval]:
    ratios = {n: candidate.seconds_for(n) / baseline.seconds_for(n) for n in _BATCHES}
    return {n: Interval(ratio, ratio, ratio) for n, ratio in ratios.items()}
