"""Labels to the right of a plot, each joined to the end of its line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from matplotlib.lines import Line2D

from cumem.charts.chart import Area, text_width
from cumem.text.units import shorten

END_HEIGHT = 0.5
_POINTS = 13
_LEADER = 0.55
_LONGEST = 64


@dataclass(frozen=True)
class End:
    texts: tuple[str, str]
    """A name, and a line under it."""
    style: Mapping[str, Any]
    """Its line's."""
    x: float
    y: float
    """Where its line ends, in inches from the plot's top left."""


def ends_width(texts: Sequence[tuple[str, str]]) -> float:
    names, details = ([shorten(text, _LONGEST) for text in own] for own in zip(*texts, strict=True))
    widest = max(
        text_width("\n".join(names), _POINTS, bold=True), text_width("\n".join(details), _POINTS)
    )
    return _LEADER + widest


def draw_ends(plot: Area, ends: Sequence[End]) -> None:
    ordered = sorted(ends, key=lambda end: end.y)
    middles = _spaced([end.y for end in ordered], plot.height + END_HEIGHT / 2)
    left = plot.width + _LEADER
    for end, middle in zip(ordered, middles, strict=True):
        name, detail = (shorten(text, _LONGEST) for text in end.texts)
        upper, lower = middle - 0.11, middle + 0.11
        spots = [(end.x, end.y), (plot.width, end.y), (left - 0.16, upper)]
        xs, ys = zip(*(plot.place(*spot) for spot in spots), strict=True)
        leader = Line2D(xs, ys, markevery=[-1], **end.style)
        leader.set(linewidth=1, linestyle=":", markersize=10)
        plot.figure.add_artist(leader)
        plot.write(left, upper, name, size=_POINTS, weight="bold")
        plot.write(left, lower, detail, size=_POINTS)


def _spaced(wanted: Sequence[float], bottom: float) -> list[float]:
    """The nearest positions, in the same order, at which no two labels overlap."""
    clusters: list[list[float]] = []
    for index, y in enumerate(wanted):
        clusters.append([y - index * END_HEIGHT])
        while len(clusters) > 1 and fmean(clusters[-2]) > fmean(clusters[-1]):
            clusters[-2:] = [clusters[-2] + clusters[-1]]
    lowest = bottom - (len(wanted) - 0.5) * END_HEIGHT
    tops = [max(min(fmean(cluster), lowest), 0) for cluster in clusters for _ in cluster]
    return [top + index * END_HEIGHT for index, top in enumerate(tops)]
