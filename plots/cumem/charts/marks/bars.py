"""Named rows with a bar in each panel. On a log axis a bar has no length, so it is a dot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from cumem import units
from cumem.analysis.points import Point, series_of
from cumem.analysis.ranges import Range
from cumem.analysis.ranking import Ranking
from cumem.charts.chart import Area, Body, text_width
from cumem.charts.marks.legend import LEGEND_HEIGHT, draw_legend
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import INK, MUTED, REFERENCE, look_of
from cumem.model import Case

MOST_BARS = 80
_LEAST_ROW, _MOST_ROW = 0.185, 0.5
_AXIS_HEIGHT, _TITLE_HEIGHT = 0.55, 0.3
_FONT = 10.5
_THICKNESS = 0.72


@dataclass(frozen=True)
class Bar:
    reading: Range
    text: str
    colour: str
    bold: bool = False
    parts: Sequence[tuple[float, str]] = ()
    """Lengths and colours to stack in place of the one bar."""
    start: float | None = None
    """A second value, drawn as a ring that is joined to the dot."""


@dataclass(frozen=True)
class Panel:
    scale: Scale
    bars: Mapping[str, Bar]
    title: str = ""
    limit: tuple[float, str] | None = None
    gaps: Mapping[str, str] = field(default_factory=dict)
    """What to write in rows that have no bar."""

    @property
    def values(self) -> list[float]:
        values = [self.limit[0]] if self.limit else []
        for bar in self.bars.values():
            reading = bar.reading
            values += [reading.value, reading.low, reading.high, bar.start or reading.value]
        return values


def rate_bar(point: Point, suffix: str = "") -> Bar:
    text = units.number(point.rate.value / units.GIGA) + suffix
    return Bar(point.rate, text, look_of(point.case.name.route).colour)


def time_bar(point: Point, suffix: str = "") -> Bar:
    text = units.duration(point.seconds) + suffix
    return Bar(point.time, text, look_of(point.case.name.route).colour)


def ranked_bars(
    ranking: Ranking,
    row: Callable[[Case], str] = series_of,
    bar: Callable[[Point], Bar] | None = None,
) -> dict[str, Bar]:
    """The first `MOST_BARS`, in order. The fastest and those that tie with it are bold."""
    bar = bar or (rate_bar if ranking.by_rate else time_bar)
    return {
        row(point.case): replace(bar(point), bold=point in ranking.leaders)
        for point in ranking.points[:MOST_BARS]
    }


def bars_body(
    rows: Sequence[str], panels: Sequence[Panel], keys: Mapping[str, Artist] | None = None
) -> Body:
    """Panels side by side. Those with the same `Scale` object share their range."""
    headed = any(panel.title or panel.limit for panel in panels)
    fixed = _AXIS_HEIGHT + _TITLE_HEIGHT * headed + LEGEND_HEIGHT * bool(keys)

    def paint(area: Area) -> None:
        area = draw_legend(area, keys or {})
        area = area.inset(left=label_width(rows), top=_TITLE_HEIGHT * headed, bottom=_AXIS_HEIGHT)
        draw_row_labels(area, rows)
        for panel, column in zip(panels, area.columns(len(panels), gap=0.3), strict=True):
            peers = [other for other in panels if other.scale is panel.scale]
            _draw_panel(column, rows, panel, peers)

    return Body(paint, fixed + _LEAST_ROW * max(len(rows), 2), fixed + _MOST_ROW * len(rows))


def label_width(rows: Sequence[str]) -> float:
    return max(text_width(units.shorten(row, 48), _FONT) for row in rows) + 0.15


def draw_row_labels(area: Area, rows: Sequence[str]) -> None:
    for row, band in zip(rows, area.rows(len(rows)), strict=True):
        x, y = band.place(-0.1, band.height / 2)
        area.figure.text(x, y, units.shorten(row, 48), ha="right", va="center_baseline")


def _draw_panel(area: Area, rows: Sequence[str], panel: Panel, peers: Sequence[Panel]) -> None:
    axes = area.axes()
    left, right = _range(area, peers)
    if panel.scale.log:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = panel.scale.ticks(left, right, most=max(2, min(9, int(area.width / 0.55))))
    axes.set_xticks(ticks, [panel.scale.tick(tick) for tick in ticks])
    axes.set(xlim=(left, right), ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.grid(axis="x")
    axes.set_xlabel(panel.scale.label, size=_fitting(panel.scale.label, 10, area.width))
    title = units.shorten(panel.title, 60)
    axes.set_title(title, loc="left", weight="bold", size=_fitting(title, 11, area.width / 1.12))
    if panel.limit:
        value, label = panel.limit
        axes.axvline(value, color=INK, linestyle=(0, (4, 3)), linewidth=1.1, zorder=2)
        axes.text(value, -0.5, f"{label}\n", ha="center", va="center", size=10, linespacing=1.6)
    for y, row in enumerate(rows):
        if bar := panel.bars.get(row):
            _draw_bar(axes, y, bar, dot=panel.scale.log)
        else:
            gap = f"  {panel.gaps.get(row, 'not run')}"
            axes.text(left, y, gap, va="center_baseline", color=MUTED, style="italic", size=9.5)


def _fitting(text: str, points: float, width: float) -> float:
    return points * min(1, width / max(text_width(text, points), 0.01))


def _range(area: Area, peers: Sequence[Panel]) -> tuple[float, float]:
    """Wide enough for the text after the longest bar."""
    values = [value for panel in peers for value in panel.values] or [1.0]
    texts = [bar.text for panel in peers for bar in panel.bars.values()]
    room = text_width(max(texts, key=len, default=""), 10, bold=True) + 0.15
    stretch = 1 / max(1 - room / area.width, 0.3)
    if peers[0].scale.log:
        left = min(values) / 1.6
        return left, left * (max(values) / left) ** stretch
    return 0, max(values) * stretch or peers[0].scale.unit


def _draw_bar(axes: Axes, y: int, bar: Bar, *, dot: bool) -> None:
    reading = bar.reading
    if bar.start:
        axes.plot([bar.start, reading.value], [y, y], color=REFERENCE, linewidth=2.5)
        axes.plot(bar.start, y, "o", color=MUTED, markerfacecolor="white", markersize=7)
    if dot:
        axes.plot([axes.get_xlim()[0], reading.value], [y, y], ":", color=REFERENCE, zorder=1)
        axes.plot(reading.value, y, "o", color=bar.colour, markersize=9)
    else:
        left = 0.0
        for length, colour in bar.parts or [(reading.value, bar.colour)]:
            axes.barh(y, length, _THICKNESS, left, color=colour, linewidth=0)
            left += length
    if reading.low < reading.high:
        ends = [reading.low, reading.high]
        axes.plot(ends, [y, y], color=INK, linewidth=1, marker="|", markersize=5)
    axes.annotate(
        bar.text,
        (max(reading.value, reading.high, bar.start or 0), y),
        xytext=(8 if dot else 5, 0),
        textcoords="offset points",
        va="center_baseline",
        size=10,
        weight="bold" if bar.bold else "normal",
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.6},
    )
