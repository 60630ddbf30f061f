"""Run against run. This describes differences; the gate judges them."""

from collections.abc import Sequence
from statistics import median

from cumem.analysis.points import Point, is_resident, points_of
from cumem.analysis.pooling import PooledRun, catalogue_of_all
from cumem.analysis.ranges import is_tie
from cumem.analysis.statement import Statement
from cumem.catalogue import Family
from cumem.model import Case
from cumem.reader.machine import machine_of
from cumem.units import counted, times


def timed_families(runs: Sequence[PooledRun]) -> list[Family]:
    """Those whose times are worth comparing."""
    names = dict.fromkeys(name for run in runs for name in run.families)
    return [f for f in map(catalogue_of_all(runs).family, names) if f.measures != "counters"]


def common_size(runs: Sequence[Sequence[Case]]) -> int | None:
    """The largest of the sizes that most runs measured, if those are two or more."""
    sizes = [{p.size for p in points_of(cases) if not is_resident(p.case)} for cases in runs]
    votes = [(sum(size in own for own in sizes), size) for own in sizes for size in own]
    count, size = max(votes, default=(0, 0))
    return size if count > 1 else None


def comparisons_of(runs: Sequence[PooledRun]) -> list[Statement]:
    """Each run against the first, over the cases that both measured."""
    families = timed_families(runs)
    cases = (case for family in families for case in runs[0].families.get(family.name, []))
    first = {point.case.identity: point for point in points_of(cases)}
    found = []
    for number, pooled in enumerate(runs[1:], start=2):
        points = points_of(c for name, c in pooled.run.cases.items() if name in first)
        text = _summary([(first[point.case.identity], point) for point in points], number)
        methods = {machine_of(run.context).method for run in (runs[0], pooled)} - {None}
        if len(methods) > 1:
            text += " They were measured by different methods, which moves some times by itself."
        found.append(Statement(f"Run {number} against run 1", text))
    return found


def _summary(pairs: Sequence[tuple[Point, Point]], number: int) -> str:
    if not pairs:
        return "They have no measured case in common."
    ratios = {new.case.identity: new.seconds / old.seconds for old, new in pairs}
    apart = [new.case.identity for old, new in pairs if not is_tie(old.time, new.time)]
    text = (
        f"Over {counted(len(pairs), 'case')} in common, run {number} takes a median"
        f" {times(median(ratios.values()))} the time of run 1."
    )
    if not apart:
        return f"{text} Every one is a tie."
    apart.sort(key=ratios.__getitem__)
    ends = dict.fromkeys(f"{times(ratios[name])} ({name})" for name in (apart[0], apart[-1]))
    span = "from " * (len(ends) > 1) + " to ".join(ends)
    return f"{text} The ranges lie apart in {len(apart):,}: {span}."
