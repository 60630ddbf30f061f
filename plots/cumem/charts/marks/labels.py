"""The left of a chart with rows: one name for each."""

from collections.abc import Sequence

from matplotlib.patches import Rectangle

from cumem.analysis.words import Label
from cumem.charts.chart import TEXT_POINTS, Area, text_width
from cumem.charts.palette import BASELINE

_GAP = 0.15


def draw_row_labels(area: Area, rows: Sequence[Label]) -> Area:
    """Shades the baseline's row, and returns the area to the right of the labels."""
    for row, band in zip(rows, area.rows(len(rows)), strict=True):
        if row.is_baseline:
            (left, bottom), (right, top) = band.place(-0.06, band.height), band.place(band.width, 0)
            box = Rectangle((left, bottom), right - left, top - bottom, color=BASELINE, zorder=-1)
            area.figure.add_artist(box)
        band.write(0, band.height / 2, row.text, weight="bold" if row.is_baseline else "normal")
    widest = max(text_width(row.text, TEXT_POINTS, bold=row.is_baseline) for row in rows)
    return area.inset(left=widest + _GAP)
