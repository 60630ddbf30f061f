"""The check against `job` rows at a terminal."""

from cumem.advice.check import NEAR_FASTEST, Check, CheckedWorkload
from cumem.text.plain import page, table
from cumem.text.sizes import format_size
from cumem.text.units import counted, duration

_WORST_SHOWN = 5
_WHERE = ["source", "size", "batches", "passes"]


def render_check(check: Check) -> str:
    return page([_summary(check), _worst_advice(check), _worst_times(check)])


def _where(point: CheckedWorkload) -> list[str]:
    workload = point.workload
    counts = map(str, (workload.batches, workload.passes))
    return [workload.source.value, format_size(workload.size), *counts]


def _summary(check: Check) -> list[str]:
    points = len(check.points)
    good, offered = (
        f"{count} of {points} ({count / points:.0%})"
        for count in (check.good_points, check.points_with_fastest_offered)
    )
    rows = [
        [f"advised strategy within {NEAR_FASTEST:.0%} of the fastest", good],
        ["fastest strategy advised, or in its tie", offered],
        ["median error of the predicted time, all jobs", f"{check.median_error:.1%}"],
        ["the same, advised strategies only", f"{check.advised_median_error:.1%}"],
    ]
    if check.unchecked_jobs:
        rows.append(["jobs that could not be checked", str(check.unchecked_jobs)])
    jobs = counted(len(check.jobs), "measured job")
    return [f"The model against {jobs} at {counted(points, 'point')}", *table(rows, "<<")]


def _worst_advice(check: Check) -> list[str]:
    missed = sorted((p for p in check.points if p.loss > 0), key=lambda point: -point.loss)
    rows = [
        [*_where(point), point.advised.strategy, point.fastest, f"{point.loss:+.1%}"]
        for point in missed[:_WORST_SHOWN]
    ]
    head = [*_WHERE, "advised", "fastest", "longer by"]
    return ["Worst advice", *table([head, *rows], "<>>><<>")] if rows else []


def _worst_times(check: Check) -> list[str]:
    jobs = [(point, job) for point in check.points for job in point.jobs]
    jobs.sort(key=lambda pair: -abs(pair[1].error))
    rows = [
        [
            *_where(point),
            job.strategy,
            duration(job.predicted_seconds),
            duration(job.measured_seconds),
            f"{job.error:+.0%}",
        ]
        for point, job in jobs[:_WORST_SHOWN]
    ]
    head = [*_WHERE, "strategy", "predicted", "measured", "error"]
    return ["Worst predicted times", *table([head, *rows], "<>>><>>>")]
