"""Cases in order of speed, and the one definition of a tie."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from cumem.analysis.intervals import Interval
from cumem.analysis.points import Point, is_resident, points_of
from cumem.model import Case
from cumem.model.catalogue import Catalogue, Family
from cumem.text import units

TIE_MARGIN = 0.05
_Item = TypeVar("_Item")


def tied_and_undecided(
    ordered: Sequence[_Item], time: Callable[[_Item], Interval]
) -> tuple[tuple[_Item, ...], tuple[_Item, ...]]:
    """Those within the margin of the first, and the next ones, which cannot yet be told from it.

    `ordered` is fastest first. The second group ends at the first item that is clearly slower, so
    a wide interval never lifts an item above a faster one.
    """
    if not ordered:
        return (), ()
    best = time(ordered[0])
    tied = tuple(item for item in ordered if time(item).value <= best.value * (1 + TIE_MARGIN))
    return tied, tuple(takewhile(lambda item: time(item).low <= best.high, ordered[len(tied) :]))


@dataclass(frozen=True)
class Ranking:
    points: tuple[Point, ...]
    """Fastest first."""
    by_rate: bool
    candidates: tuple[Point, ...]
    """Those of them that can win."""

    @property
    def best(self) -> Point:
        return self.candidates[0]

    @cached_property
    def leaders(self) -> tuple[Point, ...]:
        """The best, and those that tie with it."""
        return tied_and_undecided(self.candidates, self._cost)[0]

    @cached_property
    def undecided(self) -> tuple[Point, ...]:
        """Those that came out slower, but whose intervals overlap the best one's."""
        return tied_and_undecided(self.candidates, self._cost)[1]

    def figure(self, point: Point) -> str:
        return units.rate(point.rate.value) if self.by_rate else units.duration(point.seconds)

    def gain(self, point: Point, over: Point) -> float:
        return point.rate.value / over.rate.value if self.by_rate else over.seconds / point.seconds

    def _cost(self, point: Point) -> Interval:
        """Seconds, or seconds for each byte."""
        if not self.by_rate:
            return point.time
        return Interval(1 / point.rate.value, 1 / point.rate.high, 1 / point.rate.low)


def rank(points: Iterable[Point], *, by_rate: bool = False) -> Ranking:
    ordered = sorted(points, key=lambda point: -point.rate.value if by_rate else point.seconds)
    return Ranking(tuple(ordered), by_rate, tuple(ordered))


def rank_strategies(
    catalogue: Catalogue, points: Iterable[Point], *, by_rate: bool = False
) -> Ranking:
    """What solves an easier problem is there for scale, and wins only when it is alone."""
    ranking = rank(points, by_rate=by_rate)
    candidates = tuple(
        point
        for point in ranking.points
        if not is_resident(point.case)
        and not catalogue.block_route(point.case.name.route or "").needs_even_rows
        and catalogue.memory(point.case.name.memory or "").home != "device"
    )
    return replace(ranking, candidates=candidates or ranking.points)


def is_judged_by_rate(family: Family, points: Iterable[Point]) -> bool:
    """A family that does not say what it measures goes by its rate, if it has one."""
    return family.measures in {"rate", ""} and all(point.has_rate for point in points)


def compares_strategies(family: Family, cases: Sequence[Case]) -> bool:
    """True for any kernel or transfer, whatever it is called."""
    points = points_of(cases)
    has_strategies = bool(points) and all(p.case.name.route and p.size for p in points)
    return has_strategies and is_judged_by_rate(family, points)
