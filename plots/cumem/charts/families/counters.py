"""Families that are judged by their counters, such as where the OS shows each kind of memory."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cumem.analysis.points import Point, at_size, largest_size, points_of
from cumem.analysis.side_effects import leaks, share_seen
from cumem.analysis.side_findings import who_sees
from cumem.analysis.statement import Conclusion
from cumem.analysis.view import View
from cumem.analysis.words import Words
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS
from cumem.charts.marks.grid import Cell, grid_body, shade
from cumem.charts.notes import absence_notes, unreached_note
from cumem.charts.palette import ALERT
from cumem.model import Case
from cumem.text.units import amount, duration, number, shorten, size_label

_HEADINGS = {
    "rss_anon": "RssAnon",
    "rss_file": "RssFile",
    "rss_shmem": "RssShmem",
    "cgroup": "cgroup",
    "pinned": "pinned\npages",
    "vm_pin": "VmPin",
    "vm_lck": "VmLck",
    "mlocked": "Mlocked",
}
_MOST_COLUMNS = 16
_ABOUT_TIMING = re.compile(
    r"(p\d+|low|high|max)_seconds|(disturbed_)?rounds|busy_cpus|shared_core_share"
)


def counter_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    """Nothing when the rows have no counter but those about their time."""
    size = largest_size(cases)
    shown = at_size(cases, size)
    points = points_of(shown)
    counters = list(dict.fromkeys(counter for point in points for counter in point.case.counters))
    held = [match[1] for counter in counters if (match := re.fullmatch("held_(.+)_bytes", counter))]
    others = [counter for counter in counters if not _ABOUT_TIMING.fullmatch(counter)]
    if not others:
        return []
    chart = _footprint(view.words, points, held) if held else _table(view.words, points, others)
    subject = chart.subject + (f" at {size_label(size)}" if size else "")
    notes = [*chart.notes, *absence_notes(shown), *unreached_note(cases, shown)]
    return [replace(chart, subject=subject, notes=notes)]


def _table(words: Words, points: Sequence[Point], counters: Sequence[str]) -> Chart:
    shown = counters[:_MOST_COLUMNS]
    cells = [[_figure(point.case, counter) for counter in shown] for point in points[:MOST_BARS]]
    rows = [words.label(point.series) for point in points[:MOST_BARS]]
    body = grid_body(rows, [shorten(counter, 24) for counter in shown], cells)
    is_cut = len(shown) < len(counters) or len(rows) < len(points)
    notes = [f"Only the first {len(rows)} cases and {len(shown)} counters are drawn."] * is_cut
    values = [v for point in points if (v := point.case.counters.get(shown[0])) is not None]
    span = " to ".join(dict.fromkeys(_text(shown[0], end(values)) for end in (min, max)))
    found = Conclusion(f"The counter {shorten(shown[0], 40)} is {span}")
    return Chart(points[0].case.name.family, "", "counters", found, body, notes)


def _figure(case: Case, counter: str) -> Cell:
    value = case.counters.get(counter)
    return Cell("unknown" if value is None else _text(counter, value))


def _text(counter: str, value: float) -> str:
    return {"bytes": amount, "seconds": duration}.get(counter.rpartition("_")[2], number)(value)


def _footprint(words: Words, points: Sequence[Point], held: Sequence[str]) -> Chart:
    figures = [f for f in dict.fromkeys([*_HEADINGS, *held]) if f in held][:_MOST_COLUMNS]
    cells = [[*(_held(p, f"held_{f}_bytes") for f in figures), _unreturned(p)] for p in points]
    headings = [_HEADINGS.get(figure) or shorten(figure, 16) for figure in figures]
    names = {
        f"held_{f}_bytes": h.replace("\n", " ") for f, h in zip(figures, headings, strict=True)
    }
    notes = [
        "RSS is the sum of RssAnon, RssFile and RssShmem.",
        "A dark cell is a figure that sees the memory; an alarm on any other misses it.",
        "Pinned pages and Mlocked are system-wide, so other processes add noise to them.",
    ]
    return Chart(
        points[0].case.name.family,
        "",
        "growth of each figure",
        who_sees(words, points, names),
        grid_body([words.label(p.series) for p in points], [*headings, "not\nreturned"], cells),
        notes,
        footer="Cells: growth while the memory is held. Not returned: what remains after.",
    )


def _held(point: Point, counter: str) -> Cell:
    if counter not in point.case.counters:
        return Cell("unknown")
    text, share = amount(point.case.counters[counter]), share_seen(point.case, counter)
    return Cell(text, shade(share)) if share else Cell(text)


def _unreturned(point: Point) -> Cell:
    if "unreturned_bytes" not in point.case.counters:
        return Cell("unknown")
    text = amount(point.case.counters["unreturned_bytes"])
    return Cell(text, ALERT, bold=True) if leaks(point.case) else Cell(text)
