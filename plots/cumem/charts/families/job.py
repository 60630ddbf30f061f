"""Whole applications on the wall clock, one chart for each size and source of the inputs."""

from collections.abc import Mapping, Sequence

from cumem.analysis.jobs import SOURCES, JobRanking, rank_jobs, source_of, strategy_of, workload_of
from cumem.analysis.points import grouped, points_of
from cumem.charts.chart import Body, Chart
from cumem.charts.marks.bars import Panel, bars_body, ranked_bars
from cumem.charts.marks.grid import Cell, grid_body, shade
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import BOLD_IN_PANELS, absence, absence_notes, whisker_note
from cumem.model import Case
from cumem.sizes import format_size
from cumem.units import duration, size_label

_MOST_PANELS = 4
_Gaps = Mapping[str, Mapping[str, str]]
"""What to write for a case that has no time, by workload and strategy."""


def job_charts(cases: Sequence[Case]) -> list[Chart]:
    groups = grouped(cases, lambda case: (source_of(case), case.name.size or 0))
    return [_chart(*key, groups[key]) for key in sorted(groups) if points_of(groups[key])]


def _chart(source: str, size: int, cases: Sequence[Case]) -> Chart:
    jobs = rank_jobs(cases)
    gaps = {
        workload: {strategy_of(case): absence(case) for case in own}
        for workload, own in grouped(cases, workload_of).items()
    }
    notes = ["A batch is new input, a pass one kernel over it.", BOLD_IN_PANELS]
    if len(jobs.by_workload) <= _MOST_PANELS:
        body = _panels(jobs, gaps)
        notes += ["Each panel has its own scale.", *whisker_note(points_of(cases))]
    else:
        body = _table(jobs, gaps)
        notes.append("The darker a cell, the nearer it is to its column's fastest.")
    return Chart(
        cases[0].name.family,
        "_".join(filter(None, (source, format_size(size)))),
        f"time at {size_label(size)} per array" + (f", inputs {SOURCES[source]}" if source else ""),
        "Measured from getting the memory to releasing it, with the CPU's writes and reads.",
        body,
        [" ".join(notes), *absence_notes(cases, "batches", "passes")],
    )


def _panels(jobs: JobRanking, gaps: _Gaps) -> Body:
    panels = [
        Panel(time_scale("time"), ranked_bars(ranking, strategy_of), title=name, gaps=gaps[name])
        for name, ranking in jobs.by_workload.items()
    ]
    return bars_body(jobs.strategies, panels)


def _table(jobs: JobRanking, gaps: _Gaps) -> Body:
    def cell(strategy: str, workload: str) -> Cell:
        ranking = jobs.by_workload[workload]
        point = next((p for p in ranking.points if strategy_of(p.case) == strategy), None)
        if point is None:
            return Cell(gaps[workload].get(strategy, "not run"))
        share = ranking.best.seconds / point.seconds
        return Cell(duration(point.seconds), shade(share**3), bold=point in ranking.leaders)

    cells = [[cell(row, workload) for workload in jobs.by_workload] for row in jobs.strategies]
    return grid_body(jobs.strategies, [n.replace(", ", "\n") for n in jobs.by_workload], cells)
