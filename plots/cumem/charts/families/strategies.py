"""A kernel or a transfer: its strategies ranked, against size, and at a small size."""

from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.bounds import link_ceiling
from cumem.analysis.conclusions import growth, in_context
from cumem.analysis.link import SATURATING_BYTES, Ceiling
from cumem.analysis.points import Point, at_size, is_resident, largest_size, points_of
from cumem.analysis.view import View
from cumem.charts.chart import Chart
from cumem.charts.families.by_size import by_size_chart
from cumem.charts.families.directions import direction_charts
from cumem.charts.families.ranked import Ranked
from cumem.charts.marks.bars import bars_body
from cumem.charts.marks.scales import rate_scale
from cumem.charts.notes import unreached_note
from cumem.model import Case
from cumem.text import units

_SMALL_BYTES = 64 * 2**10


def strategy_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    crossing = [case for case in cases if not is_resident(case)]
    drawn = crossing if points_of(crossing) else cases
    ranked = Ranked(view.words, at_size(drawn, largest_size(cases)), by_rate=True)
    ceiling = link_ceiling(view, ranked.points[0]) if drawn is crossing else None
    found = growth(points_of(drawn))
    others = by_size_chart(view.words, cases, found, as_rate=True, ceiling=ceiling)
    others += _small(view, cases)
    return [
        _ranked(view, cases, ranked, ceiling),
        *direction_charts(view.words, ranked.points),
        *(replace(c, is_finding=False) for c in others),
    ]


def _ranked(view: View, cases: Sequence[Case], ranked: Ranked, ceiling: Ceiling | None) -> Chart:
    """Resident data is many times faster, so the report states it and it is not drawn."""
    family, best = cases[0].name.family, ranked.points[0]
    is_transfer, shown = view.link.is_transfer(family), at_size(cases, best.size)
    what = "payload" if is_transfer else "arrays read and written"
    limit = (ceiling.bytes_per_second, ceiling.label) if ceiling else None
    panels = ranked.panels(rate_scale(f"GB/s of {what} (higher is better)"))
    notes = [ceiling.basis] if ceiling else []
    if view.link.exists and not (ceiling or is_transfer or is_resident(best.case)):
        least = units.size_label(SATURATING_BYTES)
        notes.append(
            "No ceiling: the best outruns what this run's transfers would allow."
            if view.link.ceiling(best)
            else f"No ceiling: it needs every transfer_* family, pinned, at {least} or more."
        )
    resident = [point for point in points_of(shown) if point not in ranked.points]
    return Chart(
        family,
        "ranked",
        f"bandwidth by strategy at {units.size_label(best.size)} per array",
        ranked.conclusion.adding(in_context(best, ceiling, resident)),
        bars_body(ranked.rows, [replace(panel, limit=limit) for panel in panels]),
        [*notes, *ranked.notes, *unreached_note(cases, shown), *_migration_note(ranked.points)],
        footer=ranked.footer,
    )


def _migration_note(points: Sequence[Point]) -> list[str]:
    """Without it, a reader would take the faster of the two `fault` bars for faults."""
    if not any(point.series == "managed_host/fault" for point in points):
        return []
    return ["managed_host/fault: the driver migrates stream-attached memory at the launch."]


def _small(view: View, cases: Sequence[Case]) -> list[Chart]:
    size = min(point.size for point in points_of(cases))
    if size > _SMALL_BYTES:
        return []
    chart = Ranked(view.words, at_size(cases, size), by_rate=False).chart("small")
    return [replace(chart, subject=f"time for one use at {units.size_label(size)} per array")]
