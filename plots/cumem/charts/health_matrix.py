"""Every GPU's rate from every NUMA node."""

from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Label
from cumem.charts.chart import Chart
from cumem.charts.marks.grid import Cell, grid_body, shade
from cumem.health.matrix import Entry, matrix_of
from cumem.health.survey import Survey
from cumem.text.console import printable
from cumem.text.units import GIGA, number

_READING = (
    "Pinned copies in GB/s, by where the host memory is. Darker is faster; bold is the GPU's own"
    " node."
)


def matrix_chart(survey: Survey) -> Chart:
    matrix = matrix_of(survey)
    best = max(entry.bytes_per_second or 0 for row in matrix.entries for entry in row)
    cells = [[_cell(entry, best) for entry in row] for row in matrix.entries]
    columns = [f"{way}\n{printable(place)}" for place, way in matrix.columns]
    body = grid_body(list(map(Label, matrix.rows)), columns, cells)
    found = Conclusion(survey.health.headline.removesuffix("."))
    return Chart("health", "", "Every GPU from every NUMA node", found, body, footer=_READING)


def _cell(entry: Entry, best: float) -> Cell:
    if not entry.bytes_per_second:
        return Cell("not measured")
    figure = number(entry.bytes_per_second / GIGA)
    return Cell(figure, shade(entry.bytes_per_second / best), entry.is_own_node)
