"""Whole applications on the wall clock, one chart for each size and source of the inputs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import geometric_mean

from cumem.advice import Advisor, Candidate, Decision, Workload
from cumem.advice.summary import conclusion_of, verdict
from cumem.advice.workload import SOURCES, workload_of
from cumem.analysis.points import Point, grouped, points_of
from cumem.analysis.statement import Conclusion
from cumem.analysis.view import View
from cumem.analysis.words import Label, Words
from cumem.charts.chart import Body, Chart
from cumem.charts.families.ranked import MOST_PANELS
from cumem.charts.families.workload import label_of
from cumem.charts.marks.bars import MOST_BARS, Bar, Panel, bars_body, time_bar
from cumem.charts.marks.grid import Cell, grid_body, shade
from cumem.charts.marks.scales import time_scale
from cumem.charts.notes import BOLD, absence, absence_notes, whisker_note
from cumem.model import Case
from cumem.text.sizes import format_size
from cumem.text.units import counted, duration, size_label

_OUTPUTS = "A loader has the output memory that suits it best, but the baseline's is pageable."
_FASTER_OUTPUT = "/output"  # ends the name of the plain loader's second row
_Gaps = Mapping[Workload | None, Mapping[str, str]]
"""What to write for a case that has no time, by workload and strategy."""


def job_charts(view: View, cases: Sequence[Case]) -> list[Chart]:
    decided = (job for job in Advisor(view).jobs if job.choice)
    groups = grouped(decided, lambda job: (job.workload.source, job.workload.largest_array))
    return [_chart(view.words, *key, groups[key], cases) for key in sorted(groups)]


def _chart(
    words: Words, source: str, size: int, jobs: Sequence[Decision], family: Sequence[Case]
) -> Chart:
    cases = [
        case
        for case in family
        if (case.name.parameters.get("source", "any"), case.name.size) == (source, size)
    ]
    points = {point.case.identity: point for point in points_of(cases)}
    rows = [_label(words, *row) for row in _best_first(jobs)[:MOST_BARS]]
    gaps = {
        workload: {case.name.strategy: absence(case) for case in own}
        for workload, own in grouped(cases, lambda case: workload_of(case.name)).items()
    }
    for job in jobs:
        if job.baseline:
            gaps[job.workload][job.baseline.name + _FASTER_OUTPUT] = "not clearly faster"
    if len(jobs) <= MOST_PANELS:
        panels = [
            Panel(time_scale("time"), _bars(job, points), _name(job), gaps=gaps[job.workload])
            for job in jobs
        ]
        body = bars_body(rows, panels)
        footer = f"Each panel has its own scale. {BOLD} {whisker_note(points.values())}"
    else:
        body = _table(jobs, rows, gaps)
        footer = f"The darker a cell, the nearer it is to its column's fastest. {BOLD}"
    start = f", inputs from {SOURCES.get(source, source)}" * (source != "any")
    return Chart(
        cases[0].name.family,
        f"{source}_" * (source != "any") + format_size(size),
        f"time at {size_label(size)} per array{start}",
        _conclusion(jobs),
        body,
        [
            "A batch is new input, a pass one kernel over it.",
            *[_OUTPUTS] * (source == "file"),
            *absence_notes(cases, "batches", "passes"),
        ],
        footer=footer,
    )


def _name(job: Decision) -> str:
    batches = counted(job.workload.batches or 0, "batch", "batches")
    return f"{batches}, {counted(job.workload.passes, 'pass', 'passes')}"


def _rows(job: Decision) -> dict[str, Candidate]:
    """By the row's name. The baseline's row is the plain program, even where it is not ranked."""
    rows = {each.name: each for each in job.candidates}
    if plain := job.unranked_baseline:
        rows |= {plain.name + _FASTER_OUTPUT: rows[plain.name], plain.name: plain}
    return rows


def _label(words: Words, row: str, candidate: Candidate) -> Label:
    if row == candidate.name:
        return label_of(words, candidate)
    return Label(row, f"{candidate.title}, faster output memory")


def _best_first(jobs: Sequence[Decision]) -> list[tuple[str, Candidate]]:
    """Each row once, by how far it is behind the fastest over all jobs."""
    behind = [
        (row, row[1].time.value / job.candidates[0].time.value)
        for job in jobs
        for row in _rows(job).items()
    ]
    by_name = grouped(behind, lambda pair: pair[0][0]).values()
    return [own[0][0] for own in sorted(by_name, key=lambda o: geometric_mean(r for _, r in o))]


def _conclusion(jobs: Sequence[Decision]) -> Conclusion:
    if len(jobs) == 1:
        return conclusion_of(jobs[0])
    said = [f"For {_name(job)}, {verdict(job)}" for job in jobs[:MOST_PANELS]]
    chosen = Counter(job.recommended.title for job in jobs if job.recommended)
    title, most = next(iter(chosen.most_common(1)), ("", 0))
    share = "every job" if most == len(jobs) else f"{most} of {len(jobs)} jobs"
    headline = f"“{title}” is the choice in {share}" if most > 1 else said.pop()
    return Conclusion(headline).adding(*(f"{sentence}." for sentence in said))


def _bars(job: Decision, points: Mapping[str, Point]) -> dict[str, Bar]:
    def bar(candidate: Candidate) -> Bar:
        """A time that was measured in turns replaces the case's own, and its whisker moves too."""
        own, seconds = time_bar(points[candidate.identity]), candidate.time.value
        reading = own.reading.scaled(seconds / own.reading.value)
        return replace(own, reading=reading, text=duration(seconds), bold=candidate in job.leaders)

    return {row: bar(each) for row, each in _rows(job).items()}


def _table(jobs: Sequence[Decision], rows: Sequence[Label], gaps: _Gaps) -> Body:
    def cell(strategy: str, job: Decision) -> Cell:
        if not (own := _rows(job).get(strategy)):
            return Cell(gaps[job.workload].get(strategy, "not run"))
        share = job.candidates[0].time.value / own.time.value
        return Cell(duration(own.time.value), shade(share**3), bold=own in job.leaders)

    cells = [[cell(row.name, job) for job in jobs] for row in rows]
    return grid_body(rows, [_name(job).replace(", ", "\n") for job in jobs], cells)
