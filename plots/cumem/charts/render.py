"""From a chart to the bytes of a file: heading, body and footer on one slide."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from cumem.analysis.statement import Conclusion
from cumem.charts.chart import BODY_WIDTH, MARGIN, SLIDE_WIDTH, TEXT_POINTS, Area, Chart, text_width
from cumem.charts.palette import ALERT, FAINT, INK, MUTED
from cumem.text.console import printable
from cumem.text.units import shorten

_SLIDE_HEIGHT = 7.2
_TITLE_POINTS = (21, 19, 17, 15)
_FOOTER_POINTS = 10.5
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=([KMGT]i?B|[mµn]?s|B)\b)")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names come from a file, and `$` must stay a dollar
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.hinting": "no_hinting",  # or text would be wider than `text_width` says
    "font.size": TEXT_POINTS,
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
    "xtick.labelsize": TEXT_POINTS,
    "ytick.labelsize": TEXT_POINTS,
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
    caption: str
    """The machine."""
    alerts: Sequence[str] = ()

    def titled(self, title: str) -> "Sheet":
        return replace(self, chart=replace(self.chart, conclusion=Conclusion(title)))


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
    width = BODY_WIDTH
    title = shorten(chart.conclusion.headline, 240)
    titles = [_wrapped([title], width, points, INK, bold=True) for points in _TITLE_POINTS]
    above = [
        *_wrapped([shorten(chart.subject, 240)], width, 14, MUTED),
        *next((lines for lines in titles if len(lines) <= 2), titles[-1]),
        *_wrapped(sheet.alerts, width, TEXT_POINTS, ALERT, bold=True),
    ]
    below = [_footer(text, width) for text in (chart.footer, sheet.caption) if text]
    head = 0.25 + sum(line.height for line in above) + 0.14
    foot = 0.05 + sum(line.height for line in below) + 0.15
    height = max(chart.body.least_height, min(chart.body.most_height, _SLIDE_HEIGHT - head - foot))

    figure = Figure(figsize=(SLIDE_WIDTH, round(head + height + foot, 2)))
    page = Area(figure, MARGIN, 0, width, head + height + foot)
    _write(page, above, 0.25)
    chart.body.paint(page.inset(top=head, bottom=foot))
    _write(page, below, head + height + 0.05)
    return figure


def _footer(text: str, width: float) -> _Line:
    """One line. The report has whatever is cut from it."""
    text = shorten(text, 240)
    while text_width(text, _FOOTER_POINTS) > width:
        text = f"{text[:-4]}…"
    return _Line(text, _FOOTER_POINTS, MUTED)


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
