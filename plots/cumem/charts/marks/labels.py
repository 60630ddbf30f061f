"""The left of a chart with rows: plain words, then the case's name."""

from collections.abc import Sequence

from matplotlib.patches import Rectangle

from cumem.analysis.words import Label
from cumem.charts.chart import Area, text_width
from cumem.charts.palette import BASELINE, MUTED
from cumem.text.units import shorten

NAME_POINTS = 8
_POINTS = 10
_GAP = 0.12
_LONGEST_NAME = 48


def draw_row_labels(area: Area, rows: Sequence[Label]) -> Area:
    """Shades the baseline's row, and returns the area to the right of the labels."""
    width = max(map(_width, rows)) + _GAP
    for row, band in zip(rows, area.rows(len(rows)), strict=True):
        name, middle = shorten(row.name, _LONGEST_NAME), band.height / 2
        if row.is_baseline:
            (left, bottom), (right, top) = band.place(-0.06, band.height), band.place(band.width, 0)
            box = Rectangle((left, bottom), right - left, top - bottom, color=BASELINE, zorder=-1)
            area.figure.add_artist(box)
        band.write(0, middle, row.plain or name, size=_POINTS, weight=_weight(row))
        if row.plain:
            band.write(width - _GAP, middle, name, ha="right", size=NAME_POINTS, color=MUTED)
    return area.inset(left=width)


def _weight(row: Label) -> str:
    return "bold" if row.is_baseline else "normal"


def _width(row: Label) -> float:
    name = shorten(row.name, _LONGEST_NAME)
    if not row.plain:
        return text_width(name, _POINTS)
    plain = text_width(row.plain, _POINTS, bold=row.is_baseline)
    return plain + 1.5 * _GAP + text_width(name, NAME_POINTS)
