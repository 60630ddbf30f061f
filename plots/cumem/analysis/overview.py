"""The comparison that a run opens with: the main kinds of host memory, under one kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cumem.analysis.points import (
    Point,
    at_size,
    grouped,
    is_resident,
    largest_size,
    points_of,
    series_of,
)
from cumem.analysis.ranking import TIE_MARGIN, Ranking, compares_strategies, rank
from cumem.analysis.statement import Conclusion
from cumem.analysis.view import View
from cumem.analysis.words import PLAIN_COPY, capitalised, lowered
from cumem.model import Case
from cumem.model.catalogue import Family
from cumem.text import units

_KERNEL, _STREAMING = "vector_add", "stream_"
_PAGEABLE_ZERO_COPY = "pageable/zero_copy"
_MAIN_STRATEGIES = (
    "host_alloc/zero_copy",
    "register_anon/zero_copy",
    "managed_host/fault",
    "managed_global/fault",
    _PAGEABLE_ZERO_COPY,
)
_MUCH_FASTER = 1.5


@dataclass(frozen=True)
class Overview:
    """Some strategies of one family in one run."""

    view: View
    family: Family
    strategies: Sequence[str]
    only_size: int | None = None

    @cached_property
    def cases(self) -> list[Case]:
        cases = [c for c in self._all_cases if series_of(c) in self.strategies]
        return at_size(cases, self.only_size) if self.only_size else cases

    @cached_property
    def points(self) -> list[Point]:
        return points_of(self.cases)

    @cached_property
    def lines(self) -> dict[str, list[Point]]:
        """The strategies that were measured, in the order asked for."""
        measured = grouped(self.points, lambda point: point.series)
        return {name: measured[name] for name in self.strategies if name in measured}

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({point.size for point in self.points})

    def sizes_tried(self, strategy: str) -> list[int]:
        return [c.name.size for c in self.cases if series_of(c) == strategy and c.name.size]

    def how(self, strategy: str) -> str:
        """How the kernel reaches the data."""
        if strategy == "managed_host/fault":  # the driver moves it before any page can fault
            return "migrated at kernel launch"
        if strategy != PLAIN_COPY:
            return lowered(self.view.words.route(strategy.partition("/")[2]))
        zero_copy = [case for case in self._all_cases if series_of(case) == _PAGEABLE_ZERO_COPY]
        is_unsupported = any("pageableMemoryAccess" in case.reason for case in zero_copy)
        return "copied" + " (no zero-copy here)" * is_unsupported

    @cached_property
    def ranking(self) -> Ranking:
        """At the largest size that most of the strategies reached."""
        by_size = grouped(self.points, lambda point: point.size)
        return rank(by_size[max(by_size, key=lambda n: (len(by_size[n]), n))], by_rate=True)

    @property
    def conclusion(self) -> Conclusion:
        ranking = self.ranking
        who, best = self._named([p.series for p in ranking.leaders]), ranking.figure(ranking.best)
        slower = ranking.points[len(ranking.leaders) + len(ranking.undecided) :]
        if slower:
            verb = "leads:" if ranking.undecided else "is fastest:"
            verb = "reaches" if self.faster_undrawn else verb
            gains = units.factors([ranking.gain(ranking.best, point) for point in slower])
            others = f"the last {len(slower)}" if ranking.undecided else "the others shown"
            if len(slower) == 1:
                others = self.view.words.said(slower[0].series)
            headline = f"{who} {verb} {best}, {gains} as fast as {others}"
        elif len(ranking.points) == 1:
            headline = f"{who} reaches {best}"
        else:
            headline = f"none of these is clearly faster than the others; the best reaches {best}"
        return Conclusion(f"At {units.size_label(ranking.best.size)}, {headline}")

    def conclusion_over(self, kernels: Sequence["Overview"]) -> Conclusion:
        """The strategies that lead in most of `kernels`, of which this is one."""
        leads = grouped((p for k in kernels for p in k.ranking.leaders), lambda p: p.series)
        most = max(map(len, leads.values()))
        best = [strategy for strategy, points in leads.items() if len(points) == most]
        rates = sorted(point.rate.value for strategy in best for point in leads[strategy])
        span = units.span(units.rate(rates[0]), units.rate(rates[-1]))
        share = f"all {most}" if most == len(kernels) else f"{most} of {len(kernels)}"
        where = f" in {share} kernels" * (len(kernels) > 1)
        scope = "of those drawn, " * any(kernel.faster_undrawn for kernel in kernels)
        return Conclusion(
            capitalised(f"{scope}{self._named(best)} is fastest or tied{where}, at {span}")
        )

    @property
    def caveat(self) -> str:
        """A memory kind must not be judged by a slow route without a word about its fast one."""
        ranking = self.ranking
        drawn = {point.case.name.memory: point for point in reversed(ranking.points)}
        faster = self.faster_undrawn or [
            point
            for point in self._undrawn
            if (own := drawn.get(point.case.name.memory))
            and point.rate.value > _MUCH_FASTER * own.rate.value
        ]
        if not faster:
            return ""
        best = rank(faster, by_rate=True).best
        return (
            f"Not drawn: {self.view.words.said(best.series)} reaches {ranking.figure(best)} at"
            f" {units.size_label(best.size)}."
        )

    @cached_property
    def _undrawn(self) -> list[Point]:
        """The other strategies for host data, at the size of the ranking."""
        points = points_of(at_size(self._all_cases, self.ranking.best.size))
        return [p for p in points if p.series not in self.strategies and not is_resident(p.case)]

    @property
    def faster_undrawn(self) -> list[Point]:
        """Those that beat the best one drawn by more than a tie."""
        least = self.ranking.best.rate.value * (1 + TIE_MARGIN)
        return [point for point in self._undrawn if point.rate.value > least]

    @property
    def _all_cases(self) -> list[Case]:
        return self.view.families[self.family.name]

    def _named(self, strategies: Sequence[str]) -> str:
        """In the singular, as alternatives."""
        words = self.view.words
        ordered = [name for name in self.strategies if name in strategies] or strategies
        memories, routes = zip(*(name.partition("/")[::2] for name in ordered), strict=True)
        if len(set(routes)) > 1 or (len(ordered) == 1 and routes[0] != "zero_copy"):
            return units.listed(list(map(words.said, ordered)), 3, "or")
        kinds = units.listed([lowered(words.plain(memory)) for memory in memories], 3, "or")
        how = lowered(words.route(routes[0]))
        return f"{how} from {kinds}" if routes[0] == "zero_copy" else f"{kinds}, {how},"


def overview_of(view: View, family: str = "") -> Overview | None:
    """Of vector add, or else of the first kernel or transfer."""
    return _overview(view, family or _main_family(view))


def drawable_strategies(view: View) -> list[str]:
    cases = view.families.get(_main_family(view), [])
    return list(grouped(points_of(cases), lambda point: point.series))


def streaming_overviews(view: View) -> list[Overview]:
    """At the largest size that any of them has."""
    names = [name for name in view.families if name.startswith(_STREAMING)]
    kernels = list(filter(None, (_overview(view, name) for name in names)))
    size = largest_size(case for kernel in kernels for case in kernel.cases)
    return [replace(kernel, only_size=size) for kernel in kernels if size in kernel.sizes]


def compare_runs(runs: Sequence[Overview], names: Sequence[str]) -> Conclusion:
    """The strategy that is fastest in the first run, at the largest size that all runs have."""
    rates = [{(p.size, p.series): p.rate.value for p in run.points} for run in runs]
    if not (shared := set(rates[0]).intersection(*rates[1:])):
        return Conclusion("These runs have no strategy and size in common")
    size, strategy = key = max(sorted(shared), key=lambda key: (key[0], rates[0][key]))
    figures = [f"{units.rate(own[key])} ({name})" for name, own in zip(names, rates, strict=True)]
    said = runs[0].view.words.said(strategy)
    return Conclusion(f"At {units.size_label(size)}, {said} reaches {units.listed(figures, 4)}")


def _main_family(view: View) -> str:
    family = view.words.catalogue.family
    names = [name for name, own in view.families.items() if compares_strategies(family(name), own)]
    return _KERNEL if _KERNEL in names or not names else names[0]


def _overview(view: View, name: str) -> Overview | None:
    family, cases = view.words.catalogue.family(name), view.families.get(name, [])
    if view.whole.is_foreign or not compares_strategies(family, cases):
        return None
    strategies = list(view.strategies or _MAIN_STRATEGIES)
    if not view.strategies and _PAGEABLE_ZERO_COPY not in {p.series for p in points_of(cases)}:
        strategies[-1] = PLAIN_COPY
    overview = Overview(view, family, strategies)
    return overview if len(overview.lines) > (0 if view.strategies else 1) else None
