"""From a file to device memory: how fast, and at what cost in RAM."""

from collections.abc import Sequence
from statistics import median

from cumem.analysis.points import Point, at_size, grouped, largest_size, points_of, series_of
from cumem.analysis.ranges import Range, is_time
from cumem.analysis.ranking import rank
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import Bar, Panel, bars_body, ranked_bars
from cumem.charts.marks.scales import Scale, rate_scale
from cumem.charts.notes import BOLD_IN_PANELS, absence, absence_notes, unreached_note, whisker_note
from cumem.charts.palette import REFERENCE
from cumem.model import Case
from cumem.units import amount, duration, size_label

_MIB = 2**20


def file_load_charts(cases: Sequence[Case]) -> list[Chart]:
    size = largest_size(cases)
    shown = at_size(cases, size)
    points = rank(points_of(shown)).points
    if not all(point.has_rate for point in points):
        return []
    scale = rate_scale()
    panels = [
        Panel(
            scale,
            ranked_bars(rank(points_of(group), by_rate=True), _loader),
            title=f"{cache} page cache",
            gaps={_loader(case): absence(case) for case in group},
        )
        for cache, group in grouped(shown, lambda c: c.name.parameters.get("cache", "any")).items()
    ]
    by_loader = grouped(points, lambda point: _loader(point.case))
    added = {
        loader: Bar(Range(most, most, most), amount(most), REFERENCE)
        for loader, own in by_loader.items()
        if (most := max(point.case.counters.get("added_ram_bytes", -1) for point in own)) >= 0
    }
    if added:
        ram = Scale("MiB (lower is better)", lambda value: f"{value / _MIB:,g}", unit=_MIB)
        gaps = dict.fromkeys(by_loader, "unknown")
        panels.append(Panel(ram, added, title="RAM added, besides the page cache", gaps=gaps))
    return [
        Chart(
            cases[0].name.family,
            "",
            f"from opening {size_label(size)} to its bytes on the GPU",
            "Warm is a file that is in RAM already; cold comes from the disk.",
            bars_body(list(by_loader), panels),
            [
                *_setup_note(points),
                " ".join([BOLD_IN_PANELS, *whisker_note(points)]),
                *absence_notes(shown, "cache"),
                *unreached_note(cases, shown),
            ],
        )
    ]


def _setup_note(points: Sequence[Point]) -> list[str]:
    setups = [s for point in points if is_time(s := point.case.counters.get("setup_seconds", 0))]
    if not setups:
        return []
    return [f"Not in the time: making the staging ring, once, in {duration(median(setups))}."]


def _loader(case: Case) -> str:
    return series_of(case, "cache")
