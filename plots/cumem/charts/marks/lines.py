"""A value against a size or a count: a few lines on one axis, or in each of several facets."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cumem.analysis.intervals import Interval
from cumem.analysis.points import grouped
from cumem.analysis.words import Label
from cumem.charts.chart import TEXT_POINTS, Area, Body, text_width
from cumem.charts.marks.legend import draw_legend, legend_height
from cumem.charts.marks.line_ends import END_HEIGHT, End, draw_ends, ends_width
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import LIMIT_STYLE, MUTED, REFERENCE, Look
from cumem.model.names import parse_name
from cumem.text.units import shorten, size_label

DASHES = ("-", "--", ":", "-.")
MOST_FACETS = 32
_MOST_COLUMNS = 4
_MOST_KEYS = 24
_SAME_VALUE = 0.02
_EDGE_POINTS = 4
_REFERENCE_STYLE: dict[str, Any] = {"color": REFERENCE, "linewidth": 4.5, "zorder": 1}


@dataclass(frozen=True)
class Line:
    label: Label
    look: Look
    readings: Mapping[int, Interval | None]
    """None breaks the line."""
    dashes: str = "-"
    marked: bool = True
    end: tuple[str, str] | None = None
    """Written where it ends, in place of a key. For a chart of one facet."""

    @property
    def style(self) -> dict[str, Any]:
        return {
            "color": self.look.colour,
            "marker": self.look.marker if self.marked else "",
            "markersize": 7 if self.end else 5,
            "markerfacecolor": "white" if self.end and self.dashes != "-" else self.look.colour,
            "linestyle": self.dashes,
            "linewidth": 3 if self.end or self.label.is_baseline else 2,
        }


@dataclass(frozen=True)
class Facet:
    title: str
    lines: Sequence[Line]
    apart: bool = False
    """It has its own scale."""


@dataclass(frozen=True)
class Multiples:
    facets: Sequence[Facet]
    x_label: str
    scale: Scale
    x_tick: Callable[[int], str] = size_label
    x_ticks: Sequence[int] = ()
    """Every x that has a reading, unless given."""
    limit: tuple[float, str] | None = None
    reference: Mapping[int, float] = field(default_factory=dict)
    """The best value at each x, drawn behind every facet."""
    y_most: float | None = None
    """Where a linear axis is cut off."""

    @property
    def body(self) -> Body:
        rows, legend = self._shape[0], legend_height(self._keys())
        least = max(1.2 * rows, 3, END_HEIGHT * len(self._ends))
        return Body(self._paint, legend + 0.4 + least, legend + 4 + 2 * rows)

    @property
    def _ends(self) -> list[tuple[str, str]]:
        return [line.end for facet in self.facets for line in facet.lines if line.end]

    @property
    def _shape(self) -> tuple[int, int]:
        rows = math.ceil(len(self.facets) / _MOST_COLUMNS)
        return rows, math.ceil(len(self.facets) / rows)

    def _paint(self, area: Area) -> None:
        rows, columns = self._shape
        area = draw_legend(area, self._keys()).inset(left=0.25, bottom=0.3)
        area = area.inset(right=ends_width(self._ends) if self._ends else 0)
        x, y = area.place(area.width / 2, area.height + 0.2)
        area.figure.text(x, y, self.x_label, ha="center", color=MUTED, size=13)
        x, y = area.place(-0.25, area.height / 2)
        area.figure.text(x, y, self.scale.label, va="center", rotation=90, color=MUTED, size=13)
        cells = [cell for band in area.rows(rows) for cell in band.columns([1] * columns, gap=0.12)]
        for facet, cell in zip(self.facets, cells, strict=False):
            top, left = 0.3 if facet.title else 0.1, 0.75 if self.scale.log else 0.5
            self._draw(cell.inset(left=left, top=top, right=0.05, bottom=0.3), facet)

    def _keys(self) -> dict[Label, Artist]:
        lines = {line.label: line for f in self.facets for line in f.lines if line.label.name}
        keys: dict[Label, Artist] = {
            label: Line2D([], [], **line.style) for label, line in list(lines.items())[:_MOST_KEYS]
        }
        if self.reference:
            keys[Label("Best of all")] = Line2D([], [], **_REFERENCE_STYLE)
        if self.limit:
            keys[Label(self.limit[1])] = Line2D([], [], **LIMIT_STYLE)
        return keys

    def _draw(self, area: Area, facet: Facet) -> None:
        axes = area.axes()
        title = shorten(facet.title, 40)
        size = TEXT_POINTS * min(
            1, area.width / max(text_width(title, TEXT_POINTS, bold=True), 0.01)
        )
        axes.set_title(title, loc="left", weight="bold", size=size, pad=7)
        self._set_x(axes, area.width)
        self._set_y(axes, facet, area.height)
        for line, depth in zip(facet.lines, _depths(facet.lines), strict=True):
            _draw_line(axes, line, depth)
        draw_ends(area, [_end(axes, area, line, line.end) for line in facet.lines if line.end])
        if facet.apart:
            axes.set_facecolor("#f4f5f7")
            return
        xs = sorted(self.reference)
        axes.plot([math.log2(x) for x in xs], [self.reference[x] for x in xs], **_REFERENCE_STYLE)
        if self.limit:
            axes.axhline(self.limit[0], **LIMIT_STYLE)

    def _set_x(self, axes: Axes, width: float) -> None:
        lines = [line for facet in self.facets for line in facet.lines]
        xs = sorted({x for line in lines for x in line.readings})
        span = max(math.log2(xs[-1] / xs[0]), 1)
        small = width < 3.5
        ticks: list[int] = []
        for x in reversed(self.x_ticks or xs):
            if not ticks or math.log2(ticks[-1] / x) / span * width >= (0.7 if small else 0.9):
                ticks.append(x)
        labels = [self.x_tick(x) for x in ticks]
        if small:
            labels = [label.replace(" ", "") for label in labels]
        axes.set_xticks([math.log2(x) for x in ticks], labels, size=10 if small else 13)
        axes.set_xlim(math.log2(xs[0]) - 0.05 * span, math.log2(xs[-1]) + 0.05 * span)

    def _set_y(self, axes: Axes, facet: Facet, height: float) -> None:
        peers = [facet] if facet.apart else [other for other in self.facets if not other.apart]
        readings = [r for peer in peers for line in peer.lines for r in line.readings.values() if r]
        values = [v for r in readings for v in (r.value, r.low, r.high)]
        if self.limit and not facet.apart:
            values.append(self.limit[0])
        low, high = 0.0, self.y_most or max(values) * 1.08
        if self.scale.log:
            margin = max(max(values) / min(values), 4) ** 0.07
            low, high = min(values) / margin, max(values) * margin
            axes.set_yscale("log")
            axes.minorticks_off()
        ticks = self.scale.ticks(low, high, most=max(4, int(height / 0.5)))
        axes.set_yticks(ticks, [self.scale.tick(t) for t in ticks], size=10 if height < 2 else 13)
        axes.set_ylim(low, high)
        axes.grid(axis="y")


def dashes_of(strategies: Iterable[str]) -> dict[str, str]:
    """Those of one route have one colour, so their dashes tell them apart."""
    by_route = grouped(dict.fromkeys(strategies), lambda name: parse_name(f"/{name}").route)
    return {
        name: DASHES[index % len(DASHES)]
        for twins in by_route.values()
        for index, name in enumerate(twins)
    }


def _depths(lines: Sequence[Line]) -> list[int]:
    """How many layers of later lines cover each labelled one. Other dashes let it show through."""
    depths: list[int] = []
    for line in reversed(lines):
        later = zip(reversed(lines), depths, strict=False)
        covers = [n for own, n in later if own.dashes == line.dashes and _coincide(line, own)]
        depths.append(max(covers) + 1 if covers and line.end else 0)
    return depths[::-1]


def _coincide(line: Line, other: Line) -> bool:
    """Whether they run together for a stretch, and do not merely cross."""
    together = [
        math.isclose(own.value, reading.value, rel_tol=_SAME_VALUE)
        for x, own in sorted(line.readings.items())
        if own and (reading := other.readings.get(x))
    ]
    return together == [True] or any(map(all, pairwise(together)))


def _end(axes: Axes, area: Area, line: Line, texts: tuple[str, str]) -> End:
    x, value = max((x, reading.value) for x, reading in line.readings.items() if reading)
    across, up = axes.transLimits.transform((math.log2(x), value))
    return End(texts, line.style, across * area.width, (1 - up) * area.height)


def _draw_line(axes: Axes, line: Line, depth: int) -> None:
    """A line is wider than those that will be drawn over it, so that its edges stay visible."""
    style = line.style
    style["linewidth"] += _EDGE_POINTS * depth
    style["markersize"] += 1.5 * _EDGE_POINTS * depth
    readings = [(math.log2(x), line.readings[x]) for x in sorted(line.readings)]
    values = [reading.value if reading else math.nan for _, reading in readings]
    axes.plot([x for x, _ in readings], values, **style)
    if spreads := [(x, r.low, r.high) for x, r in readings if r and r.low < r.high]:
        xs, lows, highs = zip(*spreads, strict=True)
        axes.vlines(xs, lows, highs, color=line.look.colour, linewidth=1)
