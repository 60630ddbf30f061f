"""Every case as a row, for the page and as CSV."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from cumem.analysis.points import Point, is_drawable
from cumem.analysis.trust import doubtful_points
from cumem.analysis.view import View
from cumem.model import Case
from cumem.text.console import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Row:
    run: int
    machine: str
    case: Case
    point: Point | None
    remark: str
    """Why it was skipped or failed, or why to doubt it."""


def rows_of(views: Sequence[View]) -> list[Row]:
    rows = []
    for number, view in enumerate(views, start=1):
        pooled = view.chosen
        doubts = {
            word: {point.case.identity for point in points}
            for word, points in doubtful_points(pooled, view.whole).items()
        }
        for case in pooled.run.cases.values():
            point = Point(case) if is_drawable(case) else None
            remarks = [case.reason, *(word for word in doubts if case.identity in doubts[word])]
            rows.append(Row(number, pooled.name, case, point, ", ".join(filter(None, remarks))))
    return rows


def render_csv(rows: Sequence[Row]) -> str:
    counters = sorted({counter for row in rows for counter in row.case.counters} - set(_COLUMNS))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, [*_COLUMNS, *counters]))
    for row in rows:
        values = [*_values(row), *map(row.case.counters.get, counters)]
        writer.writerow(map(_cell, values))
    return text.getvalue()


_COLUMNS = (
    *("run", "machine", "case", "family", "memory", "route", "size_bytes", "status", "remark"),
    *("seconds", "low_seconds", "high_seconds", "repetitions", "bytes_per_second"),
)


def _values(row: Row) -> list[str | float | None]:
    case, name = row.case, row.case.name
    time = row.point.time if row.point else None
    return [
        *(row.run, row.machine, case.identity, name.family, name.memory, name.route, name.size),
        *(case.status.value, row.remark, case.seconds),
        *((time.low, time.high) if time else (None, None)),
        *(len(case.times), case.bytes_per_second),
    ]


def _cell(value: str | float | None) -> str | float:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe leads."""
    if not isinstance(value, str):
        return "" if value is None else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
