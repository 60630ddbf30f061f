"""A duplex transfer, a direction at a time: the sum hides that one of them starves."""

from collections.abc import Sequence

from cumem.analysis.directions import DIRECTIONS, balance, rates_each_way
from cumem.analysis.points import Point
from cumem.analysis.words import Words, capitalised
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Panel, bars_body, plain_bar
from cumem.charts.marks.scales import rate_scale
from cumem.charts.palette import look_of
from cumem.text.units import GIGA, number, size_label


def direction_charts(words: Words, points: Sequence[Point]) -> list[Chart]:
    """`points` are of one size. Nothing when none has a rate for each direction."""
    points = [point for point in points if rates_each_way(point)][:MOST_BARS]
    if not points:
        return []
    scale = rate_scale()
    panels = [
        Panel(
            scale,
            {
                point.series: plain_bar(
                    rate, number(rate / GIGA), look_of(point.case.name.route).colour
                )
                for point in points
                for rate in [rates_each_way(point)[direction]]
            },
            capitalised(direction),
        )
        for direction in DIRECTIONS.values()
    ]
    note = (
        "Each rate is the array's size over the time until that direction had arrived, so the two"
        " need not add up to the case's rate."
    )
    return [
        Chart(
            points[0].case.name.family,
            "directions",
            f"each direction at {size_label(points[0].size)}",
            balance(words, points),
            bars_body([words.label(p.series) for p in points], panels),
            [note],
        )
    ]
