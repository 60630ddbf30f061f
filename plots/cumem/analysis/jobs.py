"""The cases that time a whole application, by workload and strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from cumem.analysis.points import grouped, points_of, series_of
from cumem.analysis.ranking import Ranking, rank
from cumem.model import Case
from cumem.text.units import shorten

SOURCES = {"pageable": "on the heap", "file": "in files"}


@dataclass(frozen=True)
class JobRanking:
    by_workload: dict[str, Ranking]
    strategies: list[str]
    """Best first, by how far each is behind the fastest over all workloads."""


def source_of(case: Case) -> str:
    """Empty where the application chooses its buffers."""
    source = case.name.parameters.get("source", "")
    return source if source in SOURCES else ""


def workload_of(case: Case) -> str:
    """Such as `8 batches, 1 pass`."""
    parts = []
    for plural, singular in (("batches", "batch"), ("passes", "pass")):
        count = shorten(case.name.parameters.get(plural, "?"), 12)
        parts.append(f"{count} {singular if count == '1' else plural}")
    return ", ".join(parts)


def shared_axes(case: Case) -> list[str]:
    """The parameters that it has in common with the cases that it is ranked against."""
    return ["batches", "passes", *(["source"] if source_of(case) else [])]


def strategy_of(case: Case) -> str:
    return series_of(case, *shared_axes(case))


def rank_jobs(cases: Sequence[Case]) -> JobRanking:
    """`cases` are of one size and one source."""
    points = points_of(cases)
    rankings = {
        name: rank(own) for name, own in grouped(points, lambda p: workload_of(p.case)).items()
    }
    behind = {
        strategy: geometric_mean(
            p.seconds / rankings[workload_of(p.case)].best.seconds for p in own
        )
        for strategy, own in grouped(points, lambda point: strategy_of(point.case)).items()
    }
    return JobRanking(rankings, sorted(behind, key=behind.__getitem__))
