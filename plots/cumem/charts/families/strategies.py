"""A kernel or a transfer: its strategies ranked, against size, and at a small size."""

from collections.abc import Sequence
from dataclasses import replace

from cumem import units
from cumem.charts.chart import Area, Body, Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.families.ranked_times import ranked_times
from cumem.charts.link import Ceiling, ceiling_of
from cumem.charts.machines import Machine
from cumem.charts.marks.bars import MOST_BARS, Panel, bars_body, label_width, rate_bar
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, spread_note, unreached_note
from cumem.charts.points import (
    SATURATING_BYTES,
    TRANSFER,
    Point,
    at_size,
    is_resident,
    largest_size,
    points_of,
)
from cumem.model import Case

SMALL_BYTES = 64 * 2**10


def compares_strategies(cases: Sequence[Case]) -> bool:
    """True for any kernel or transfer, whatever it is called."""
    points = points_of(cases)
    return bool(points) and all(p.case.name.route and p.size and p.has_rate for p in points)


def ranking(cases: Sequence[Case]) -> tuple[list[Point], list[Point]]:
    """At the largest size, fastest first: those that cross the link, and the resident ones."""
    points = points_of(at_size(cases, largest_size(cases)))
    points.sort(key=lambda point: -point.rate.value)
    return [p for p in points if not is_resident(p.case)], [
        p for p in points if is_resident(p.case)
    ]


def strategy_charts(machine: Machine, cases: Sequence[Case]) -> list[Chart]:
    crossing, _ = ranking(cases)
    ceiling = ceiling_of(machine, crossing[0]) if crossing else None
    return [
        _ranked(cases, ceiling),
        *by_size_chart(cases, "bandwidth against size", as_rate=True, ceiling=ceiling),
        *_small(cases),
    ]


def _ranked(cases: Sequence[Case], ceiling: Ceiling | None) -> Chart:
    family, size = cases[0].name.family, largest_size(cases)
    crossing, resident = ranking(cases)
    drawn = (crossing or resident)[:MOST_BARS]
    what = "payload" if family.startswith(TRANSFER) else "arrays read and written"
    panel = Panel(
        rate_scale(f"GB/s of {what} (higher is better)"),
        {point.series: rate_bar(point) for point in drawn},
        limit=(ceiling.bytes_per_second, ceiling.label) if ceiling else None,
    )
    body = bars_body(list(panel.bars), [panel])
    notes = [ceiling.basis] if ceiling else []
    if crossing and not ceiling and not family.startswith(TRANSFER):
        least = units.size_label(SATURATING_BYTES)
        notes.append(f"No ceiling: it needs every transfer_* family, pinned, at {least} or more.")
    if len(drawn) < len(crossing or resident):
        notes.append(f"Only the fastest {MOST_BARS} are drawn.")
    if crossing and resident:
        body = _with_resident(body, drawn, resident)
    shown = at_size(cases, size)
    notes += spread_note(drawn) + absence_notes(shown) + unreached_note(cases, shown)
    notes += _migration_note(drawn)
    reading = "Longer is faster; colour is the route."
    if ceiling:
        reading += " A bar near the dashed line is limited by the link."
    title = f"{family}: bandwidth by strategy at {units.size_label(size)} per array"
    return Chart(family, "ranked", title, reading, body, notes)


def _migration_note(points: Sequence[Point]) -> list[str]:
    """Without it, a reader would take the faster of the two `fault` bars for faults."""
    if not any(point.series == "managed_host/fault" for point in points):
        return []
    return ["managed_host/fault: the driver migrates stream-attached memory at the launch."]


def _with_resident(body: Body, crossing: Sequence[Point], resident: Sequence[Point]) -> Body:
    """Resident data is many times faster, so it is written under the bars and not drawn."""
    rates = ", ".join(
        f"{units.shorten(point.series, 28)} {units.rate(point.rate.value)}"
        for point in resident[:2]
    )
    times = units.times(resident[0].rate.value / crossing[0].rate.value)
    text = f"Already on the GPU: {rates} (up to {times} the top bar)"
    height = 0.28

    def paint(area: Area) -> None:
        body.paint(area.inset(bottom=height))
        indent = min(label_width([point.series for point in crossing]), 2.6)
        area.figure.text(*area.place(indent, area.height - 0.1), text, size=10.5)

    return Body(paint, body.least_height + height, body.most_height + height)


def _small(cases: Sequence[Case]) -> list[Chart]:
    size = min(point.size for point in points_of(cases))
    if size > SMALL_BYTES:
        return []
    chart = ranked_times(
        at_size(cases, size),
        f"latency by strategy at {units.size_label(size)} per array",
        "time for one use",
        "At this size the time is launches, calls and faults, and the link hardly matters.",
    )
    return [replace(chart, view="small")]
