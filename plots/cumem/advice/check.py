"""Holds the model's predictions against the measured `job` rows, which it never reads."""

from dataclasses import dataclass
from statistics import median

from cumem.advice.advisor import Advisor
from cumem.advice.workload import Source, Workload
from cumem.analysis.jobs import JOB
from cumem.model import Case, Run

NEAR_FASTEST = 0.10
_Choice = tuple[str, str | None]
"""A strategy, and its output's memory if it leaves that open."""


@dataclass(frozen=True)
class Job:
    strategy: str
    measured_seconds: float
    predicted_seconds: float

    @property
    def error(self) -> float:
        return self.predicted_seconds / self.measured_seconds - 1


@dataclass(frozen=True)
class CheckedWorkload:
    """One workload, measured with several strategies."""

    workload: Workload
    jobs: tuple[Job, ...]
    """Those with a prediction, in the advised order."""
    fastest: str
    fastest_seconds: float
    fastest_was_offered: bool
    """It was the advised strategy, or in a tie with it."""

    @property
    def advised(self) -> Job:
        return self.jobs[0]

    @property
    def loss(self) -> float:
        """How much longer the advised strategy took than the fastest one."""
        return self.advised.measured_seconds / self.fastest_seconds - 1


@dataclass(frozen=True)
class Check:
    points: tuple[CheckedWorkload, ...]
    unchecked_jobs: int
    """Measured jobs without a prediction, or at a point that lacks a rival or the advised job."""

    @property
    def jobs(self) -> list[Job]:
        return [job for point in self.points for job in point.jobs]

    @property
    def good_points(self) -> int:
        return sum(point.loss <= NEAR_FASTEST for point in self.points)

    @property
    def points_with_fastest_offered(self) -> int:
        return sum(point.fastest_was_offered for point in self.points)

    @property
    def median_error(self) -> float:
        return median(abs(job.error) for job in self.jobs)

    @property
    def advised_median_error(self) -> float:
        return median(abs(point.advised.error) for point in self.points)


def check(run: Run) -> Check:
    measured: dict[Workload, dict[_Choice, float]] = {}
    for case in run.cases.values():
        if case.seconds and (workload := _workload(case)):
            choice = (case.name.strategy, case.name.parameters.get("output"))
            measured.setdefault(workload, {})[choice] = case.seconds
    advisor = Advisor(run)
    points = []
    for workload, times in measured.items():
        advice = advisor.advise(workload)
        jobs = tuple(
            Job(advised.strategy, times[advised.strategy, advised.output], advised.seconds)
            for advised in advice.ranking
            if (advised.strategy, advised.output) in times
        )
        # With one strategy the advice could not be wrong.
        if jobs and len(times) > 1 and jobs[0].strategy == advice.ranking[0].strategy:
            fastest = min(times, key=times.__getitem__)
            offered = {jobs[0].strategy, *(each.strategy for each in advice.tied)}
            name = " to ".join(filter(None, fastest))
            points.append(
                CheckedWorkload(workload, jobs, name, times[fastest], fastest[0] in offered)
            )
    points.sort(key=_order)
    checked = sum(len(point.jobs) for point in points)
    return Check(tuple(points), sum(map(len, measured.values())) - checked)


def _order(point: CheckedWorkload) -> tuple[str, int, int, int]:
    workload = point.workload
    return workload.source.value, workload.size, workload.batches, workload.passes


def _workload(case: Case) -> Workload | None:
    name = case.name
    if name.family != JOB or name.size is None:
        return None
    try:
        batches, passes = (int(name.parameters[key]) for key in ("batches", "passes"))
        return Workload(name.size, batches, passes, Source(name.parameters.get("source", "any")))
    except (KeyError, ValueError):
        return None
