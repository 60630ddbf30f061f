"""The keys above a chart's body, in as many rows as they need."""

from collections.abc import Mapping

from matplotlib.artist import Artist

from cumem.analysis.words import Label
from cumem.charts.chart import BODY_WIDTH, Area, text_width
from cumem.charts.marks.labels import NAME_POINTS
from cumem.charts.palette import MUTED
from cumem.text.units import shorten

Keys = Mapping[Label, Artist]
_POINTS = 9.5
_ROW_HEIGHT, _BELOW = 0.22, 0.12
_HANDLE_WIDTH, _GAP, _NAME_GAP = 0.42, 0.25, 0.08


def legend_height(keys: Keys, width: float = BODY_WIDTH) -> float:
    return _ROW_HEIGHT * len(_rows(keys, width)) + _BELOW * bool(keys)


def draw_legend(area: Area, keys: Keys) -> Area:
    """Returns the area that is left."""
    for number, row in enumerate(_rows(keys, area.width)):
        middle = (number + 0.5) * _ROW_HEIGHT
        for label, left in row:
            text, name = _texts(label)
            area.figure.legend(
                [keys[label]],
                [""],
                loc="center left",
                bbox_to_anchor=area.place(left, middle),
                borderaxespad=0,
                borderpad=0,
                handlelength=2.6,
                fontsize=_POINTS,
            )
            start = left + _HANDLE_WIDTH
            area.write(start, middle, text, size=_POINTS)
            start += text_width(text, _POINTS) + _NAME_GAP
            area.write(start, middle, name, size=NAME_POINTS, color=MUTED)
    return area.inset(top=legend_height(keys, area.width))


def _rows(keys: Keys, width: float) -> list[list[tuple[Label, float]]]:
    """Each key with its left edge."""
    rows: list[list[tuple[Label, float]]] = []
    left = width
    for label in keys:
        text, name = _texts(label)
        own = _HANDLE_WIDTH + text_width(text, _POINTS) + _NAME_GAP + text_width(name, NAME_POINTS)
        if left + own > width:
            rows.append([])
            left = 0
        rows[-1].append((label, left))
        left += own + _GAP
    return rows


def _texts(label: Label) -> tuple[str, str]:
    name = shorten(label.name, 48)
    return (shorten(label.plain, 64), name) if label.plain else (name, "")
