"""Run against run: the same rows in one panel for each run, on one scale."""

from collections.abc import Sequence

from cumem import units
from cumem.analysis.comparison import common_size, timed_families
from cumem.analysis.jobs import JOB, source_of, strategy_of, workload_of
from cumem.analysis.points import Point, at_size, is_resident, points_of, series_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.ranges import is_tie
from cumem.analysis.ranking import is_judged_by_rate, rank
from cumem.catalogue import Family
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, rate_bar, time_bar
from cumem.charts.marks.scales import rate_scale, time_scale
from cumem.charts.notes import absence, absence_notes, whisker_note
from cumem.model import Case


def _run_label(number: int, pooled: PooledRun) -> str:
    return f"run {number}: {pooled.name}"


def side_by_side_charts(pooled_runs: Sequence[PooledRun]) -> list[Chart]:
    """One chart for each family with a size that two runs measured."""
    charts = (_chart(family, pooled_runs) for family in timed_families(pooled_runs))
    return [chart for chart in charts if chart]


def _chart(family: Family, pooled_runs: Sequence[PooledRun]) -> Chart | None:
    runs = [pooled.families.get(family.name, []) for pooled in pooled_runs]
    if family.name == JOB:
        runs = [[case for case in cases if not source_of(case)] for cases in runs]
    size = common_size(runs)
    if size is None:
        return None
    runs = [at_size(cases, size) for cases in runs]
    subject = f" at {units.size_label(size)}" if size else ""
    if family.name == JOB:
        workload = workload_of(points_of(case for cases in runs for case in cases)[-1].case)
        runs = [[case for case in cases if workload_of(case) == workload] for cases in runs]
        subject += f", {workload}"
    notes = [
        f"Run {number}: {note}"
        for number, cases in enumerate(runs, start=1)
        for note in _resident_note(cases) + absence_notes(cases, *family.axes)
    ]
    runs = [[case for case in cases if not is_resident(case)] for cases in runs]
    points = [point for cases in runs for point in points_of(cases)]
    as_rate = is_judged_by_rate(family, points)
    scale = rate_scale() if as_rate else time_scale("time", [point.seconds for point in points])
    first = {_row(point.case): point for point in points_of(runs[0])}
    panels = [
        Panel(
            scale,
            {_row(p.case): _bar(p, first.get(_row(p.case)), as_rate) for p in points_of(cases)},
            title=_run_label(number, pooled),
            gaps={_row(case): absence(case) for case in cases},
        )
        for number, (pooled, cases) in enumerate(zip(pooled_runs, runs, strict=True), start=1)
    ]
    ranked = (p for cases in runs for p in rank(points_of(cases)).points)
    rows = list(dict.fromkeys(_row(point.case) for point in ranked))
    if len(rows) > MOST_BARS:
        notes.append(f"Only the first {MOST_BARS} of {len(rows)} rows are drawn.")
    ratio = f"In brackets: the {'rate' if as_rate else 'time'} as a multiple of run 1's."
    ratio += " It is a tie where their ranges overlap."
    return Chart(
        family.name,
        "runs",
        f"run against run{subject}",
        f"The same rows and scale for each run. {ratio}",
        bars_body(rows[:MOST_BARS], panels),
        [" ".join([ratio, *whisker_note(points)]), *notes],
    )


def _row(case: Case) -> str:
    return strategy_of(case) if case.name.family == JOB else series_of(case)


def _bar(point: Point, first: Point | None, as_rate: bool) -> Bar:
    suffix = ""
    if first and first.case is not point.case:
        ratio = point.rate.value / first.rate.value if as_rate else point.seconds / first.seconds
        suffix = f" ({units.times(ratio)}{', tie' * is_tie(point.time, first.time)})"
    return rate_bar(point, suffix) if as_rate else time_bar(point, suffix)


def _resident_note(cases: Sequence[Case]) -> list[str]:
    values = [
        f"{p.series} {units.rate(p.rate.value) if p.has_rate else units.duration(p.seconds)}"
        for p in points_of(cases)
        if is_resident(p.case)
    ]
    return [f"Already on the GPU, not drawn: {units.listed(values, 4)}."] if values else []
