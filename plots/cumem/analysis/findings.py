"""What a run measured, in a few sentences. Each is left out when the run lacks its cases."""

from collections.abc import Iterator, Sequence

from cumem import units
from cumem.analysis.link import Link
from cumem.analysis.points import Point, grouped, points_of, series_of
from cumem.analysis.pooling import PooledRun
from cumem.analysis.ranking import (
    Ranking,
    at_largest_size,
    compares_strategies,
    rank,
    rank_strategies,
)
from cumem.analysis.side_effects import leaks, waits
from cumem.analysis.statement import Statement
from cumem.catalogue import Family

_ENOUGH_FINDINGS = 4


def findings_of(pooled: PooledRun, predictions: Sequence[Statement]) -> list[Statement]:
    """The most useful first."""
    found = [
        *_without_gpu(pooled),
        *predictions,
        *_bandwidth(pooled),
        *_set_up(pooled),
        *_stalls(pooled),
        *_files(pooled),
        *_leaks(pooled),
    ]
    if len(found) < _ENOUGH_FINDINGS:
        found += _access(pooled)
    return found or [_tally(pooled)]


def with_ties(best: str, others: Sequence[str]) -> str:
    """Such as `a (tied with b)`."""
    if not others:
        return best
    return f"{best} (tied with {others[0] if len(others) == 1 else f'{len(others)} others'})"


def _leaders(ranking: Ranking, *axes: str) -> str:
    best, *others = (series_of(point.case, *axes) for point in ranking.leaders)
    return with_ties(best, others)


def _of_topic(pooled: PooledRun, topic: str) -> Iterator[tuple[Family, list[Point]]]:
    """Each family that has sizes, with its points at the largest. Those that lead come first."""
    for family in sorted(pooled.catalogue.families.values(), key=lambda family: not family.leads):
        if family.topic == topic:
            points = at_largest_size(pooled.families.get(family.name, []))
            if points and points[0].size:
                yield family, points


def _tally(pooled: PooledRun) -> Statement:
    cases = pooled.run.cases.values()
    text = f"{len(points_of(cases)):,} of {units.counted(len(cases), 'case')} measured."
    if pooled.run.doctor and not cases:
        text = "This run holds only the doctor's answers."
    return Statement("Cases", text)


def _without_gpu(pooled: PooledRun) -> Iterator[Statement]:
    if skipped := pooled.skipped_for_gpu:
        count = f"{len(skipped):,} of {units.counted(len(pooled.run.cases), 'case')}"
        text = f"Skipped {count} ({skipped[0].reason}), so this run cannot rank strategies."
        yield Statement("No GPU", text)


def _bandwidth(pooled: PooledRun) -> Iterator[Statement]:
    measured = map(pooled.catalogue.family, pooled.families)
    families = [f for f in measured if compares_strategies(f, pooled.families[f.name])]
    if not families:
        return
    link = Link(pooled)
    family = min(families, key=lambda each: (each.topic != "kernels", not each.leads))
    crossing, resident = rank_strategies(pooled.families[family.name])
    ranking = crossing if crossing.points else resident
    best, slowest = ranking.best, ranking.points[-1]
    text = (
        f"{family.label} at {units.size_label(best.size)} reaches {units.rate(best.rate.value)}"
        f" with {_leaders(ranking)}"
    )
    if not link.is_transfer(family.name) and (ceiling := link.measured_ceiling(best)):
        text += f", {best.rate.value / ceiling.bytes_per_second:.0%} of the link's ceiling"
    text += "."
    if slowest not in ranking.leaders:
        text += f" The slowest, {slowest.series}, gets {units.rate(slowest.rate.value)}."
    if crossing.points and resident.points:
        text += f" Data already on the GPU runs at {units.rate(resident.best.rate.value)}."
    yield Statement("Bandwidth", text)


def _set_up(pooled: PooledRun) -> Iterator[Statement]:
    for family, points in _of_topic(pooled, "costs"):
        homes = ((p, pooled.catalogue.memory(p.case.name.memory or "").home) for p in points)
        ranking = rank(point for point, home in homes if home != "device")
        if family.leads and family.measures == "time" and ranking.points:
            best, slowest = ranking.best, ranking.points[-1]
            span = f"{units.duration(best.seconds)} with {_leaders(ranking)}"
            if slowest not in ranking.leaders:
                span = f"from {span} to {units.duration(slowest.seconds)} with {slowest.series}"
            size = units.size_label(best.size)
            yield Statement("Set-up", f"{family.label}, at {size} of host memory, takes {span}.")
            return


def _stalls(pooled: PooledRun) -> Iterator[Statement]:
    points = points_of(case for case in pooled.run.cases.values() if waits(case) is not None)
    sentences = []
    for call, group in grouped(points, lambda p: p.case.name.parameters.get("call", "")).items():
        free = [series_of(point.case, "call") for point in group if not waits(point.case)]
        if len(free) < len(group):
            verb = {"alloc": "Allocating", "free": "Freeing", "": "A call"}.get(call)
            count = f"{len(group) - len(free)} of {units.counted(len(group), 'kind')} of memory"
            but = f"; not for {units.listed(free, 3)}" if free else ""
            subject = verb or f"The call {call}"
            sentences.append(f"{subject} waits for an unrelated kernel for {count}{but}.")
    if points:
        yield Statement("Stalls", " ".join(sentences) or "No measured call waited for a kernel.")


def _files(pooled: PooledRun) -> Iterator[Statement]:
    sentences = []
    for family, points in _of_topic(pooled, "files"):
        rated = (point for point in points if point.has_rate)
        parts = []
        for cache, own in grouped(rated, lambda p: p.case.name.parameters.get("cache")).items():
            ranking = rank(own)
            best = " ".join(filter(None, (units.rate(ranking.best.rate.value), cache)))
            parts.append(f"{best} with {_leaders(ranking, 'cache')}")
        if parts:
            size = units.size_label(points[0].size)
            sentences.append(f"{family.label}, at {size}, reaches {', and '.join(parts[:3])}.")
    if sentences:
        yield Statement("Files", " ".join(sentences))


def _leaks(pooled: PooledRun) -> Iterator[Statement]:
    kept = [
        f"{point.series} ({units.amount(point.case.counters['unreturned_bytes'])})"
        for cases in pooled.families.values()
        for point in at_largest_size(cases)
        if leaks(point.case)
    ]
    if kept:
        yield Statement("Footprint", f"Memory did not come back from {units.listed(kept, 4)}.")


def _access(pooled: PooledRun) -> Iterator[Statement]:
    sentences = [
        f"{family.label}, at {units.size_label(ranking.best.size)}, reaches"
        f" {units.rate(ranking.best.rate.value)} with {_leaders(ranking)}."
        for family, points in _of_topic(pooled, "access")
        if (ranking := rank(points)).best.has_rate
    ]
    if sentences:
        yield Statement("Access", " ".join(sentences[:2]))
