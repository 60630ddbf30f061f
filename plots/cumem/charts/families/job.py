"""Whole applications on the wall clock, one chart for each size and source of the inputs."""

from collections.abc import Mapping, Sequence

from cumem.analysis.conclusions import most_often_fastest
from cumem.analysis.jobs import (
    SOURCES,
    JobRanking,
    rank_jobs,
    shared_axes,
    source_of,
    strategy_of,
    workload_of,
)
from cumem.analysis.points import grouped, points_of
from cumem.analysis.view import View
from cumem.analysis.words import Label, Words
from cumem.charts.chart import Body, Chart
from cumem.charts.families.ranked import MOST_PANELS
from cumem.charts.marks.bars import Panel, bars_body, ranked_bars, time_bar
from cumem.charts.marks.grid import Cell, grid_body, shade
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import BOLD, absence, absence_notes, whisker_note
from cumem.model import Case
from cumem.text.sizes import format_size
from cumem.text.units import duration, size_label

_Gaps = Mapping[str, Mapping[str, str]]
"""What to write for a case that has no time, by workload and strategy."""


def job_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    groups = grouped(cases, lambda case: (source_of(case), case.name.size or 0))
    return [
        _chart(view.words, *key, groups[key]) for key in sorted(groups) if points_of(groups[key])
    ]


def _chart(words: Words, source: str, size: int, cases: Sequence[Case]) -> Chart:
    jobs, axes, points = rank_jobs(cases), shared_axes(cases[0]), points_of(cases)
    rows = list(map(words.label, jobs.strategies))
    gaps = {
        workload: {strategy_of(case): absence(case) for case in own}
        for workload, own in grouped(cases, workload_of).items()
    }
    if len(jobs.by_workload) <= MOST_PANELS:
        panels = [
            Panel(time_scale("time"), ranked_bars(own, *axes, bar=time_bar), name, gaps=gaps[name])
            for name, own in jobs.by_workload.items()
        ]
        body = bars_body(rows, panels)
        footer = f"Each panel has its own scale. {BOLD} {whisker_note(points)}"
    else:
        body = _table(jobs, rows, gaps)
        footer = f"The darker a cell, the nearer it is to its column's fastest. {BOLD}"
    return Chart(
        cases[0].name.family,
        "_".join(filter(None, (source, format_size(size)))),
        f"time at {size_label(size)} per array" + (f", inputs {SOURCES[source]}" if source else ""),
        most_often_fastest(words, list(jobs.by_workload.values()), "job", *axes),
        body,
        [
            "A batch is new input, a pass one kernel over it.",
            *absence_notes(cases, "batches", "passes"),
        ],
        footer=footer,
    )


def _table(jobs: JobRanking, rows: Sequence[Label], gaps: _Gaps) -> Body:
    def cell(strategy: str, workload: str) -> Cell:
        ranking = jobs.by_workload[workload]
        point = next((p for p in ranking.points if strategy_of(p.case) == strategy), None)
        if point is None:
            return Cell(gaps[workload].get(strategy, "not run"))
        share = ranking.best.seconds / point.seconds
        return Cell(duration(point.seconds), shade(share**3), bold=point in ranking.leaders)

    cells = [[cell(row.name, workload) for workload in jobs.by_workload] for row in rows]
    return grid_body(rows, [name.replace(", ", "\n") for name in jobs.by_workload], cells)
