"""Between a file and device memory: how fast, and at what cost in RAM."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from cumem.analysis.bounds import disk_ceiling
from cumem.analysis.intervals import is_time
from cumem.analysis.points import Point, at_size, grouped, largest_size, points_of, series_of
from cumem.analysis.view import View
from cumem.charts.chart import Chart
from cumem.charts.families.ranked import Ranked
from cumem.charts.marks.bars import Panel, bars_body, plain_bar
from cumem.charts.marks.scales import bytes_scale, rate_scale
from cumem.charts.notes import unreached_note
from cumem.model import Case
from cumem.text.units import amount, duration


def file_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    shown = at_size(cases, largest_size(cases))
    if not all(point.has_rate for point in points_of(shown)):
        return []
    ranked = Ranked(view.words, shown, by_rate=True)
    # A disk is so much slower than the page cache that one scale would hide it.
    ceilings = [disk_ceiling(view, ranking.best) for ranking in ranked.rankings.values()]
    panels = [
        replace(panel, scale=rate_scale(), limit=(top.bytes_per_second, top.label) if top else None)
        for panel, top in zip(ranked.panels(), ceilings, strict=True)
    ]
    by_row = grouped(ranked.points, lambda point: series_of(point.case, *ranked.axes))
    added = {
        row: plain_bar(most, amount(most))
        for row, own in by_row.items()
        if 0 <= (most := max(p.case.counters.get("added_ram_bytes", -1) for p in own)) < 2**63
    }
    if added:
        gaps = dict.fromkeys(by_row, "unknown")
        panels.append(Panel(bytes_scale(), added, "RAM added, besides\nthe page cache", gaps=gaps))
    notes = [*_setup_note(ranked.points), *ranked.notes, *unreached_note(cases, shown)]
    notes += [ceiling.basis for ceiling in ceilings if ceiling]
    chart, body = ranked.chart(""), bars_body(ranked.rows, panels)
    footer = "Each panel has its own scale. " * (len(panels) > 1) + chart.footer
    return [replace(chart, body=body, notes=notes, footer=footer)]


def _setup_note(points: Sequence[Point]) -> list[str]:
    setups = [s for point in points if is_time(s := point.case.counters.get("setup_seconds", 0))]
    if not setups:
        return []
    return [f"Not in the time: making the staging ring, once, in {duration(median(setups))}."]
