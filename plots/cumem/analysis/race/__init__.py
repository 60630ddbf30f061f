"""The races of the `workload` family, each with the strategy to use."""

from collections.abc import Sequence

from cumem.analysis.link import impossible_cases, paper_rate
from cumem.analysis.points import grouped, is_drawable
from cumem.analysis.pooling import PooledRun
from cumem.analysis.race.decision import Contender, Decision
from cumem.analysis.race.job import FAMILY, Job, job_of
from cumem.analysis.ranges import range_of
from cumem.model import Case
from cumem.model.catalogue import WorkloadStrategy

__all__ = ["Contender", "Decision", "Job", "decisions_of"]


def decisions_of(pooled: PooledRun) -> list[Decision]:
    """Races of one job that differ in their length are kept apart."""
    races = grouped(
        pooled.families.get(FAMILY, []),
        lambda case: (job_of(case.name), case.name.parameters.get("batches")),
    )
    return [_decide(pooled, job, cases) for (job, _), cases in races.items() if job]


def _decide(pooled: PooledRun, job: Job, cases: Sequence[Case]) -> Decision:
    ways = {way.name: job.tailor(way) for way in pooled.catalogue.ways(job.source, job.buffers)}
    order = list(dict.fromkeys([*ways, *(case.name.strategy for case in cases)]))
    impossible = impossible_cases(pooled)
    contenders, left_out = [], {}
    for case in cases:
        name = case.name.strategy
        if not case.measured:
            left_out[name] = f"{case.status.value}: {case.reason}"
        elif case.identity in impossible or not _could_be_true(pooled, job, case):
            left_out[name] = "its time cannot be true: the link is not that fast"
        else:
            way, place = ways.get(name, WorkloadStrategy(name)), order.index(name)
            contenders.append(Contender(way, range_of(case), case.counters, place, case.identity))
    contenders.sort(key=lambda contender: contender.time.value)
    return Decision(job, tuple(contenders), left_out, pooled.context)


def _could_be_true(pooled: PooledRun, job: Job, case: Case) -> bool:
    """The user's own kernel need not touch all of its arrays."""
    link = None if job.code else paper_rate(pooled.context)
    least_seconds = max(job.in_bytes, job.out_bytes) / link if link else 0
    return is_drawable(case) and (case.seconds or 0) >= least_seconds
