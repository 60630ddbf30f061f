"""A family against size, one panel for each kind of memory."""

from collections.abc import Sequence

from cumem.analysis.intervals import Interval
from cumem.analysis.link import Ceiling
from cumem.analysis.points import Point, grouped, is_drawable, is_resident, points_of, series_of
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import BASELINES, Label, Words
from cumem.charts.chart import Chart
from cumem.charts.marks.lines import DASHES, MOST_FACETS, Facet, Line, Multiples
from cumem.charts.marks.scales import rate_scale, time_scale
from cumem.charts.notes import absence_notes, whisker_note
from cumem.charts.palette import look_of
from cumem.model import Case


def by_size_chart(
    words: Words,
    cases: Sequence[Case],
    conclusion: Conclusion,
    *,
    as_rate: bool,
    ceiling: Ceiling | None = None,
) -> list[Chart]:
    """Nothing for a family that was measured at one size."""
    cases = [case for case in cases if case.name.size]
    points = points_of(cases)
    if len({point.size for point in points}) < 2:
        return []
    drawn = {point.series for point in points}
    series = [group for name, group in grouped(cases, series_of).items() if name in drawn]
    resident = [group for group in series if as_rate and any(map(is_resident, group))]
    by_memory = grouped((g for g in series if g not in resident), lambda g: g[0].name.memory or "")
    variants = list(dict.fromkeys(["", *(_variant(group[0]) for group in series)]))

    def reading(point: Point) -> Interval:
        return point.as_rate(point.spread) if as_rate else point.spread

    def line(group: list[Case], label: Label, dashes: int) -> Line:
        readings = {
            case.name.size or 0: reading(Point(case)) if is_drawable(case) else None
            for case in group
        }
        return Line(label, look_of(group[0].name.route), readings, DASHES[dashes % len(DASHES)])

    facets = [
        Facet(
            words.plain(memory),
            [line(g, _label(words, g[0]), variants.index(_variant(g[0]))) for g in groups],
        )
        for memory, groups in list(by_memory.items())[:MOST_FACETS]
    ]
    notes = [ceiling.basis] if ceiling else []
    if len(by_memory) > MOST_FACETS:
        notes.append(f"Only the first {MOST_FACETS} of {len(by_memory)} panels are drawn.")
    best = _best(facets, as_rate=as_rate) if len(facets) > 1 else {}
    if resident:
        lines = [line(g, words.label(series_of(g[0])), i) for i, g in enumerate(resident)]
        facets.append(Facet("On the GPU (own scale)", lines, apart=True))
    multiples = Multiples(
        facets,
        "size per array (log scale)",
        rate_scale() if as_rate else time_scale("time", log=True),
        limit=(ceiling.bytes_per_second, ceiling.label) if ceiling else None,
        reference=best,
    )
    family = cases[0].name.family
    subject = "bandwidth against size" if as_rate else "time against size"
    notes += absence_notes(cases)
    footer = whisker_note(points)
    return [Chart(family, "by_size", subject, conclusion, multiples.body, notes, footer=footer)]


def _label(words: Words, case: Case) -> Label:
    """What tells a line from the others in its panel."""
    series = series_of(case)
    return words.label(series if series in BASELINES else series.partition("/")[2])


def _variant(case: Case) -> str:
    return "/".join(part for part in series_of(case).split("/")[1:] if part != case.name.route)


def _best(facets: Sequence[Facet], *, as_rate: bool) -> dict[int, float]:
    best: dict[int, float] = {}
    better = max if as_rate else min
    for line in (line for facet in facets for line in facet.lines):
        for size, reading in line.readings.items():
            if reading:
                best[size] = better(best.get(size, reading.value), reading.value)
    return best
