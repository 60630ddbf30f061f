"""A kernel or a transfer: its strategies ranked, against size, and at a small size."""

from collections.abc import Sequence
from dataclasses import replace

from cumem import units
from cumem.analysis.link import SATURATING_BYTES, Ceiling, Link
from cumem.analysis.points import Point, at_size, largest_size, points_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.ranking import rank_strategies
from cumem.charts.chart import Area, Body, Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.families.ranked_times import ranked_times
from cumem.charts.marks.bars import MOST_BARS, Panel, bars_body, label_width, ranked_bars
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import absence_notes, leaders_note, unreached_note, whisker_note
from cumem.model import Case

_SMALL_BYTES = 64 * 2**10


def strategy_charts(pooled: PooledRun, cases: Sequence[Case]) -> list[Chart]:
    link = Link(pooled)
    crossing, _ = rank_strategies(cases)
    ceiling = link.ceiling(crossing.best) if crossing.points else None
    return [
        _ranked(link, cases, ceiling),
        *by_size_chart(cases, "bandwidth against size", as_rate=True, ceiling=ceiling),
        *_small(cases),
    ]


def _ranked(link: Link, cases: Sequence[Case], ceiling: Ceiling | None) -> Chart:
    family, size = cases[0].name.family, largest_size(cases)
    crossing, resident = rank_strategies(cases)
    ranking = crossing if crossing.points else resident
    drawn = ranking.points[:MOST_BARS]
    what = "payload" if link.is_transfer(family) else "arrays read and written"
    panel = Panel(
        rate_scale(f"GB/s of {what} (higher is better)"),
        ranked_bars(ranking),
        limit=(ceiling.bytes_per_second, ceiling.label) if ceiling else None,
    )
    body = bars_body(list(panel.bars), [panel])
    notes = [ceiling.basis] if ceiling else []
    if crossing.points and not ceiling and not link.is_transfer(family):
        least = units.size_label(SATURATING_BYTES)
        notes.append(f"No ceiling: it needs every transfer_* family, pinned, at {least} or more.")
    if len(drawn) < len(ranking.points):
        notes.append(f"Only the fastest {MOST_BARS} are drawn.")
    if crossing.points and resident.points:
        body = _with_resident(body, drawn, resident.points)
    shown = at_size(cases, size)
    notes.append(" ".join(leaders_note(ranking, link.pooled.catalogue) + whisker_note(drawn)))
    notes += absence_notes(shown) + unreached_note(cases, shown) + _migration_note(drawn)
    reading = "Longer is faster; colour is the route."
    if ceiling:
        reading += " A bar near the dashed line is limited by the link."
    title = f"bandwidth by strategy at {units.size_label(size)} per array"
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
    if size > _SMALL_BYTES:
        return []
    chart = ranked_times(
        at_size(cases, size),
        f"latency by strategy at {units.size_label(size)} per array",
        "time for one use",
        "At this size the time is launches, calls and faults, and the link hardly matters.",
    )
    return [replace(chart, view="small")]
