"""The keys above a chart's body, in as many rows as they need."""

from collections.abc import Mapping

from matplotlib.artist import Artist

from cumem.analysis.words import Label
from cumem.charts.chart import BODY_WIDTH, TEXT_POINTS, Area, text_width

Keys = Mapping[Label, Artist]
_ROW_HEIGHT, _BELOW = 0.25, 0.1
_HANDLE_WIDTH, _GAP = 0.5, 0.3


def legend_height(keys: Keys) -> float:
    return _ROW_HEIGHT * len(_rows(keys)) + _BELOW * bool(keys)


def draw_legend(area: Area, keys: Keys) -> Area:
    """Returns the area that is left."""
    for number, row in enumerate(_rows(keys)):
        middle = (number + 0.5) * _ROW_HEIGHT
        for label, left in row:
            area.figure.legend(
                [keys[label]],
                [""],
                loc="center left",
                bbox_to_anchor=area.place(left, middle),
                borderaxespad=0,
                borderpad=0,
                handlelength=2.6,
            )
            area.write(left + _HANDLE_WIDTH, middle, label.text)
    return area.inset(top=legend_height(keys))


def _rows(keys: Keys) -> list[list[tuple[Label, float]]]:
    """Each key with its left edge."""
    rows: list[list[tuple[Label, float]]] = []
    left = BODY_WIDTH
    for label in keys:
        own = _HANDLE_WIDTH + text_width(label.text, TEXT_POINTS)
        if left + own > BODY_WIDTH:
            rows.append([])
            left = 0
        rows[-1].append((label, left))
        left += own + _GAP
    return rows
