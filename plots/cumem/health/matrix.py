"""A survey's rates as a table: a row for each GPU, a column for each node and direction."""

from dataclasses import dataclass

from cumem.analysis.link import D2H, H2D
from cumem.health.survey import ANY_NODE, Survey


@dataclass(frozen=True)
class Entry:
    bytes_per_second: float | None
    is_own_node: bool = False


@dataclass(frozen=True)
class Matrix:
    rows: list[str]
    columns: list[tuple[str, str]]
    """Where the memory is, and the direction."""
    entries: list[list[Entry]]


def matrix_of(survey: Survey) -> Matrix:
    labels = {H2D: "H2D", D2H: "D2H"}
    places = [(node, family) for family in labels for node in survey.nodes]
    columns = [
        ("any node" if n == ANY_NODE else f"node {n}", labels[family]) for n, family in places
    ]
    entries = [
        [
            Entry(gpu.by_node[node].pinned_rate(family), node == gpu.own_node)
            if node in gpu.by_node
            else Entry(None)
            for node, family in places
        ]
        for gpu in survey.gpus
    ]
    if len(survey.gpus) > 1:
        columns.append(("all at once", labels[H2D]))
        for row, gpu in zip(entries, survey.gpus, strict=True):
            row.append(Entry(gpu.together.pinned_rate(H2D) if gpu.together else None))
    rows = [f"GPU {gpu.device}, {gpu.home.pooled.name}" for gpu in survey.gpus]
    return Matrix(rows, columns, entries)
