"""A table of coloured cells, each with its value written in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Rectangle

from cumem.analysis.words import Label
from cumem.charts.chart import TEXT_POINTS, Area, Body, text_width
from cumem.charts.marks.labels import draw_row_labels
from cumem.charts.marks.legend import Keys, draw_legend, legend_height
from cumem.charts.palette import INK, MUTED, SHADES

BLANK = "#f6f7f9"
_LINE_HEIGHT = 0.21


@dataclass(frozen=True)
class Cell:
    text: str
    colour: str = BLANK
    bold: bool = False


def shade(share: float) -> str:
    return to_hex(mpl.colormaps[SHADES](0.08 + 0.72 * min(max(share, 0.0), 1.0)))


def grid_body(
    rows: Sequence[Label],
    columns: Sequence[str],
    cells: Sequence[Sequence[Cell]],
    keys: Keys | None = None,
) -> Body:
    """`columns` may hold line breaks, so the caller makes them printable."""
    head = _LINE_HEIGHT * _most_lines(columns) + 0.15
    row_height = _LINE_HEIGHT * _most_lines([cell.text for row in cells for cell in row]) + 0.03

    def paint(area: Area) -> None:
        area = draw_row_labels(draw_legend(area, keys or {}).inset(top=head, bottom=0.1), rows)
        axes = area.axes()
        axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
        axes.set_axis_off()
        width = area.width / len(columns) - 0.12
        heading_size = _fitting_size(columns, width)
        cell_size = _fitting_size([cell.text for row in cells for cell in row], width)
        for x, column in enumerate(columns):
            spot = area.place((x + 0.5) * area.width / len(columns), -0.06)
            area.figure.text(*spot, column, ha="center", va="bottom", size=heading_size)
        for y, row in enumerate(cells):
            for x, cell in enumerate(row):
                box = Rectangle((x, y), 1, 1, facecolor=cell.colour, edgecolor="white", lw=2)
                axes.add_artist(box)
                label = axes.text(x + 0.5, y + 0.5, cell.text, ha="center", va="center")
                weight = "bold" if cell.bold else "normal"
                label.set(color=_ink_on(cell.colour), size=cell_size, weight=weight)

    fixed = head + 0.1 + legend_height(keys or {})
    return Body(paint, fixed + row_height * len(rows), fixed + (row_height + 0.2) * len(rows))


def _most_lines(texts: Sequence[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)


def _fitting_size(texts: Sequence[str], width: float) -> float:
    widest = max(text_width(text, TEXT_POINTS) for text in texts)
    return max(4, TEXT_POINTS * min(1, width / max(widest, 0.01)))


def _ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    if colour == BLANK:
        return MUTED
    return "white" if 0.299 * red + 0.587 * green + 0.114 * blue < 0.5 else INK
