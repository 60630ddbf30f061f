"""From a chart to the bytes of a file: heading, body and notes on one slide."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from cumem.charts.chart import MARGIN, Area, Chart, text_width
from cumem.charts.palette import ALERT, FAINT, INK, MUTED
from cumem.text.console import printable
from cumem.text.units import shorten

_SLIDE_HEIGHT = 7.2
_TITLE_POINTS = 16
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=([KMGT]i?B|[mµn]?s|B)\b)")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names come from a file, and `$` must stay a dollar
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.hinting": "no_hinting",  # or text would be wider than `text_width` says
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "cumem",
    "pdf.fonttype": 42,
}
# No date, so that the same run gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


@dataclass(frozen=True)
class Sheet:
    """A chart with all that is printed around it."""

    name: str
    """A relative path without a suffix, safe on any file system."""
    chart: Chart
    captions: Sequence[str]
    alerts: Sequence[str] = ()


@dataclass(frozen=True)
class _Line:
    text: str
    points: float
    colour: str
    bold: bool = False

    @property
    def height(self) -> float:
        return (self.points * 1.15 + 3) / 72


def render(sheet: Sheet, formats: Sequence[str], *, live_text: bool = False) -> dict[str, bytes]:
    """`live_text` keeps an SVG's text as text: smaller, but set in the viewer's fonts."""
    files = {}
    with drawn(sheet, live_text=live_text) as figure:
        for file_format in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=file_format, metadata=_METADATA[file_format])
            files[file_format] = buffer.getvalue()
    return files


@contextmanager
def drawn(sheet: Sheet, *, live_text: bool = False) -> Iterator[Figure]:
    """In our style, whatever the user's matplotlibrc says."""
    own_style = {**_STYLE, "svg.fonttype": "none" if live_text else "path"}
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(own_style)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield _draw(sheet)


def _draw(sheet: Sheet) -> Figure:
    chart = sheet.chart
    width = chart.width - 2 * MARGIN
    title = shorten(chart.conclusion.headline, 240)
    fits = text_width(title, _TITLE_POINTS, bold=True) <= 1.8 * width
    above = [
        *_wrapped([shorten(chart.subject, 240)], width, 11, MUTED),
        *_wrapped([title], width, _TITLE_POINTS if fits else 14, INK, bold=True),
        *_wrapped([shorten(chart.conclusion.detail, 600)], width, 10.5, INK),
        *_wrapped(sheet.alerts, width, 10.5, ALERT, bold=True),
    ]
    below = _wrapped([*chart.notes, *sheet.captions], width, 8.5, MUTED)
    head = 0.25 + sum(line.height for line in above) + 0.14
    foot = 0.05 + sum(line.height for line in below) + 0.15
    height = max(chart.body.least_height, min(chart.body.most_height, _SLIDE_HEIGHT - head - foot))

    figure = Figure(figsize=(chart.width, round(head + height + foot, 2)))
    page = Area(figure, MARGIN, 0, width, head + height + foot)
    _write(page, above, 0.25)
    chart.body.paint(page.inset(top=head, bottom=foot))
    _write(page, below, head + height + 0.05)
    return figure


def _wrapped(
    texts: Sequence[str], width: float, points: float, colour: str, bold: bool = False
) -> list[_Line]:
    lines = []
    for text in map(printable, texts):
        room = width / max(text_width(text, points, bold=bold), 1)
        columns = len(text) if room >= 1 else int(0.96 * room * len(text))
        glued = _BEFORE_UNIT.sub("\0", text)  # `printable` has left no other
        lines += textwrap.wrap(glued, max(columns, 1), break_on_hyphens=False)
    return [_Line(line.replace("\0", " "), points, colour, bold) for line in lines]


def _write(page: Area, lines: Sequence[_Line], top: float) -> None:
    for line in lines:
        x, y = page.place(0, top + 0.7 * line.height)
        weight = "bold" if line.bold else "normal"
        page.figure.text(x, y, line.text, size=line.points, color=line.colour, weight=weight)
        top += line.height
