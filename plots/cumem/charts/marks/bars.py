"""Named rows with a bar in each panel. On a log axis a bar has no length, so it is a dot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cumem.analysis.intervals import Interval
from cumem.analysis.points import Point, series_of
from cumem.analysis.ranking import Ranking
from cumem.analysis.side_effects import busy_cpus
from cumem.analysis.words import Label
from cumem.charts.chart import TEXT_POINTS, Area, Body, text_width
from cumem.charts.marks.labels import draw_row_labels
from cumem.charts.marks.legend import Keys, draw_legend, legend_height
from cumem.charts.marks.scales import Scale
from cumem.charts.palette import INK, LIMIT_STYLE, MUTED, REFERENCE, look_of
from cumem.text import units

MOST_BARS = 80
_LEAST_ROW, _MOST_ROW = 0.205, 0.85
_AXIS_HEIGHT, _TITLE_LINE = 0.6, 0.23
_MARK_SIZE = 4.5
_THICKNESS, _THICKEST = 0.72, 0.4  # of a row, and in inches
_BEFORE_TEXT = 0.1
_LAST_TICK = 0.2  # inches from the end, to keep clear of the next panel's first


@dataclass(frozen=True)
class Bar:
    reading: Interval
    text: str
    colour: str
    bold: bool = False
    parts: Sequence[tuple[float, str]] = ()
    """Lengths and colours to stack in place of the one bar."""
    start: float | None = None
    """A second value, drawn as a ring that is joined to the dot."""
    marks: Sequence[tuple[float, str]] = ()
    """Further values, each with its marker."""

    @property
    def values(self) -> list[float]:
        reading, others = self.reading, [value for value, _ in self.marks]
        return [reading.value, reading.low, reading.high, self.start or reading.value, *others]

    @property
    def end(self) -> float:
        return max(self.values)


@dataclass(frozen=True)
class Panel:
    scale: Scale
    bars: Mapping[str, Bar]
    """By the row's name."""
    title: str = ""
    """It may hold line breaks, so the caller makes it printable."""
    limit: tuple[float, str] | None = None
    gaps: Mapping[str, str] = field(default_factory=dict)
    """What to write in rows that have no bar."""
    weight: float = 1
    """Its width against the others'."""


def rate_bar(point: Point, suffix: str = "") -> Bar:
    text = units.number(point.rate.value / units.GIGA) + suffix
    return Bar(point.as_rate(point.spread), text, look_of(point.case.name.route).colour)


def time_bar(point: Point, suffix: str = "") -> Bar:
    text = units.duration(point.seconds) + suffix
    return Bar(point.spread, text, look_of(point.case.name.route).colour)


def plain_bar(value: float, text: str, colour: str = REFERENCE) -> Bar:
    """For a counter, which has no whisker."""
    return Bar(Interval(value, value, value), text, colour)


def priced_bar(point: Point, *, by_rate: bool) -> Bar:
    cpus = busy_cpus(point.case)
    return (rate_bar if by_rate else time_bar)(point, f" ({cpus} CPUs)" * bool(cpus))


def ranked_bars(
    ranking: Ranking, *axes: str, bar: Callable[[Point], Bar] | None = None
) -> dict[str, Bar]:
    """The first `MOST_BARS`, in order. The fastest and those that tie with it are bold."""
    return {
        series_of(point.case, *axes): replace(
            bar(point) if bar else priced_bar(point, by_rate=ranking.by_rate),
            bold=point in ranking.leaders,
        )
        for point in ranking.points[:MOST_BARS]
    }


def dot_key(colour: str | None) -> Artist:
    """None for the ring at a bar's `start`."""
    face, size = (colour, 9) if colour else ("white", 7)
    return Line2D([], [], ls="", marker="o", ms=size, color=colour or MUTED, markerfacecolor=face)


def mark_key(marker: str) -> Artist:
    return Line2D([], [], ls="", marker=marker, ms=_MARK_SIZE, color=INK)


def bars_body(rows: Sequence[Label], panels: Sequence[Panel], keys: Keys | None = None) -> Body:
    """Panels side by side. Those with the same `Scale` object share their range."""
    limits = {Label(p.limit[1]): Line2D([], [], **LIMIT_STYLE) for p in panels if p.limit}
    all_keys = {**(keys or {}), **limits}
    head = max(len(panel.title.splitlines()) for panel in panels) * _TITLE_LINE + 0.08
    fixed = _AXIS_HEIGHT + head + legend_height(all_keys)

    def paint(area: Area) -> None:
        area = draw_legend(area, all_keys).inset(top=head, bottom=_AXIS_HEIGHT)
        area = draw_row_labels(area, rows)
        for panel, column in zip(
            panels, area.columns([p.weight for p in panels], gap=0.3), strict=True
        ):
            peers = [other for other in panels if other.scale is panel.scale]
            _draw_panel(column, rows, panel, peers)

    texts = [*(row.text for row in rows), *(b.text for p in panels for b in p.bars.values())]
    lines = max((text.count("\n") + 1 for text in texts), default=1)
    least = _LEAST_ROW * max(len(rows) * lines, 2)
    return Body(paint, fixed + least, fixed + _MOST_ROW * len(rows))


def _draw_panel(area: Area, rows: Sequence[Label], panel: Panel, peers: Sequence[Panel]) -> None:
    axes, scale = area.axes(), panel.scale
    axes.patch.set_visible(False)
    left, right = _range(area, peers)
    if scale.log:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = scale.ticks(left, right, most=max(2, min(9, int(area.width / 0.85))))
    ticks = [t for t in ticks if area.width * (1 - scale.share(t, left, right)) > _LAST_TICK]
    axes.set_xticks(ticks, [scale.tick(tick) for tick in ticks])
    axes.set(xlim=(left, right), ylim=(len(rows) - 0.5, -0.5), yticks=[])
    label = (
        scale.label
        if text_width(scale.label, 11) < area.width
        else scale.label.partition(" (")[0] + " (log)" * scale.log
    )
    axes.set_xlabel(label, size=_fitting(label, TEXT_POINTS, area.width + 0.15))
    size = _fitting(panel.title, 13, area.width / 1.05)
    axes.set_title(panel.title, loc="left", weight="bold", size=size)
    if panel.limit:
        axes.axvline(panel.limit[0], zorder=2, **LIMIT_STYLE)

    def inches(value: float) -> float:
        return area.width * scale.share(value, left, right)

    def write(band: Area, start: float, text: str, *, bold: bool = False, **style: object) -> None:
        line = inches(panel.limit[0]) if panel.limit else -1
        if start - _BEFORE_TEXT < line < start + text_width(text, TEXT_POINTS, bold=bold) + 0.04:
            start = line + _BEFORE_TEXT
        band.write(start, band.height / 2, text, weight="bold" if bold else "normal", **style)

    for y, (row, band) in enumerate(zip(rows, area.rows(len(rows)), strict=True)):
        if bar := panel.bars.get(row.name):
            _draw_bar(axes, y, bar, min(_THICKNESS, _THICKEST / band.height), dot=scale.log)
            write(band, inches(bar.end) + _BEFORE_TEXT, bar.text, bold=bar.bold)
        else:
            write(band, 0.05, panel.gaps.get(row.name, "not run"), color=MUTED, style="italic")


def _fitting(text: str, points: float, width: float) -> float:
    return points * min(1, width / max(text_width(text, points), 0.01))


def _range(area: Area, peers: Sequence[Panel]) -> tuple[float, float]:
    """Wide enough for the text after each bar, also where it has to start beyond the limit."""
    scale, bars = peers[0].scale, [bar for panel in peers for bar in panel.bars.values()]
    limits = [panel.limit[0] for panel in peers if panel.limit]
    lows = [min(bar.values) for bar in bars]
    left = min([*lows, *limits], default=1) / 1.6 if scale.log else 0
    right = max([*limits, left * 2], default=0) * 1.02
    for bar in bars:
        room = text_width(bar.text, TEXT_POINTS, bold=bar.bold) + _BEFORE_TEXT
        stretch, end = 1 / max(1 - room / area.width, 0.3), max([bar.end, *limits])
        right = max(right, left * (end / left) ** stretch if scale.log else end * stretch)
    return left, right or scale.unit


def _draw_bar(axes: Axes, y: int, bar: Bar, thickness: float, *, dot: bool) -> None:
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
            axes.barh(y, length, thickness, left, color=colour, linewidth=0)
            left += length
    for value, marker in bar.marks:
        axes.plot(value, y, marker, color=INK, markersize=_MARK_SIZE)
    if reading.low < reading.high:
        ends = [reading.low, reading.high]
        axes.plot(ends, [y, y], color=INK, linewidth=1, marker="|", markersize=5)
