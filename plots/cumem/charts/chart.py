"""A chart before it is drawn, and the part of a figure that it is drawn in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from cumem.analysis.statement import Conclusion

POINTS_PER_INCH = 72
SLIDE_WIDTH, MARGIN = 12.8, 0.4
BODY_WIDTH = SLIDE_WIDTH - 2 * MARGIN
TEXT_POINTS = 12


@dataclass(frozen=True)
class Area:
    """A rectangle in inches from the figure's top left. A layout engine would triple the time."""

    figure: Figure
    left: float
    top: float
    width: float
    height: float

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Area":
        width, height = self.width - left - right, self.height - top - bottom
        return Area(self.figure, self.left + left, self.top + top, width, height)

    def columns(self, weights: Sequence[float], gap: float) -> list["Area"]:
        gap = min(gap, self.width / len(weights) / 3)
        unit = (self.width - gap * (len(weights) - 1)) / sum(weights)
        return [
            replace(self, left=self.left + unit * sum(weights[:i]) + gap * i, width=unit * weight)
            for i, weight in enumerate(weights)
        ]

    def rows(self, count: int) -> list["Area"]:
        height = self.height / count
        return [replace(self, top=self.top + i * height, height=height) for i in range(count)]

    def place(self, x: float, y: float) -> tuple[float, float]:
        """A spot in inches from this area's top left, as a fraction of the figure."""
        width, height = self.figure.get_size_inches()
        return (self.left + x) / width, 1 - (self.top + y) / height

    def write(self, x: float, y: float, text: str, **style: object) -> None:
        """With its middle at `y`."""
        options: dict[str, Any] = {"va": "center" if "\n" in text else "center_baseline", **style}
        if text:
            self.figure.text(*self.place(x, y), text, **options)

    def axes(self) -> Axes:
        (left, bottom), (right, top) = self.place(0, self.height), self.place(self.width, 0)
        return self.figure.add_axes((left, bottom, right - left, top - bottom))


@dataclass(frozen=True)
class Body:
    """What lies between heading and footer, and the heights in inches that suit it."""

    paint: Callable[[Area], None]
    least_height: float
    most_height: float


@dataclass(frozen=True)
class Chart:
    family: str
    view: str
    """What sets it apart from its family's other charts; may be empty."""
    subject: str
    """What is drawn. A family's chart has the catalogue's title put before it."""
    conclusion: Conclusion
    """Its headline is the slide's title. Its detail is for the report."""
    body: Body
    notes: Sequence[str] = ()
    """Definitions and skipped cases, for the report."""
    is_finding: bool = True
    """False when it only adds to another chart of its family."""
    footer: str = ""
    """The one line that a slide cannot be read without."""
    summary: str = ""
    """In place of the family's, where that speaks of another time than the one drawn."""


@cache
def text_width(text: str, points: float, *, bold: bool = False) -> float:
    """In inches, of the longest line."""
    font = FontProperties(family="DejaVu Sans", size=points, weight="bold" if bold else "normal")
    widths = [
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        for line in text.splitlines()
    ]
    return max(widths, default=0.0) / POINTS_PER_INCH
