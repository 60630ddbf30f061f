"""A run's cases as curves over size. A stem is a case's name without its size."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median

from cumem.analysis.intervals import Interval, interval_of, is_time
from cumem.analysis.view import SET_ASIDE
from cumem.model import Case, Run, Status

ANY_MEMORY = "*"
Curve = Mapping[int, Interval]
"""By size, the smallest first."""


class Survey:
    def __init__(self, run: Run) -> None:
        self.catalogue, self.context = run.catalogue, run.context
        self._cases: dict[str, dict[int, Case]] = {}
        self._curves: dict[tuple[str, str | None], Curve] = {}
        for case in run.cases.values():
            stem = "/".join(p for p in case.identity.split("/") if not p.startswith("size:"))
            self._cases.setdefault(stem, {})[case.name.size or 0] = case

    def cases(self, stem: str) -> list[Case]:
        """The stem may have `ANY_MEMORY` in place of a kind of memory."""
        kinds = self.catalogue.memories if ANY_MEMORY in stem else [""]
        stems = (stem.replace(ANY_MEMORY, kind) for kind in kinds)
        return [case for own in stems for case in self._cases.get(own, {}).values()]

    def curve(self, stem: str, counter: str | None = None) -> Curve:
        """The time or a counter. Of several kinds of memory it is the median, with no interval."""
        if (stem, counter) not in self._curves:
            readings: dict[int, list[Interval]] = {}
            for case in self.cases(stem):
                value = case.counters.get(counter, -1) if counter else case.seconds or -1
                if case.name.size and (value == 0 or is_time(value)):
                    own = _exactly(value) if counter else interval_of(case)
                    readings.setdefault(case.name.size, []).append(own)
            self._curves[stem, counter] = {
                size: _exactly(median(r.value for r in own)) if ANY_MEMORY in stem else own[0]
                for size, own in sorted(readings.items())
            }
        return self._curves[stem, counter]

    def obstacle(self, stem: str, size: float) -> str:
        """Why the cases say nothing about that size. A failure is never interpolated over."""
        if ANY_MEMORY in stem:
            return ""
        cases = self._cases.get(stem, {})
        tried = [at for at, case in cases.items() if case.status is not Status.SKIPPED]
        below = max((at for at in tried if at <= size), default=None)
        above = min((at for at in tried if at >= size), default=None)
        for at in (below, above):
            if at is not None and cases[at].status is Status.FAILED:
                return f"{stem} failed: {cases[at].reason}"
        if cases and not tried:
            reason = next(iter(cases.values())).reason
            return reason if reason.startswith(SET_ASIDE) else f"skipped: {reason}"
        return ""


@dataclass
class Costs:
    """Reads a survey for one strategy, and remembers what was missing or extrapolated.

    A missing cost reads as zero, so that one pass finds all that is missing.
    """

    survey: Survey
    size: int
    """The workload's largest array, which the measured sizes should cover."""
    end: str = "value"
    """Which end of the cases' intervals to read: `low`, `high`, or neither."""
    obstacle: str = ""
    lacking: set[str] = field(default_factory=set)
    extrapolated: set[str] = field(default_factory=set)
    beyond_measured: float = 1.0

    def __call__(self, stem: str, size: float, counter: str | None = None) -> float:
        if not size:
            return 0.0
        self.obstacle = self.obstacle or self.survey.obstacle(stem, size)
        family = stem.partition("/")[0]
        if not (curve := self.survey.curve(stem, counter)):
            self.lacking.add(family)
            return 0.0
        if not min(curve) <= self.size <= max(curve):
            self.extrapolated.add(family)
            self.beyond_measured = max(self.beyond_measured, self.size / max(curve))
        return _at(curve, size, self.end)

    def has(self, stem: str) -> bool:
        return bool(self.survey.cases(stem))

    def optional(self, stem: str, size: float, counter: str | None = None) -> float:
        """A cost that the answer can do without, such as a counter that not every case has."""
        curve = self.survey.curve(stem, counter)
        return _at(curve, size, self.end) if curve and size else 0.0

    def bounded(self, stem: str, size: float, counter: str) -> float:
        """The same, for one that stays constant outside the measured sizes, like a ring's bytes."""
        curve = self.survey.curve(stem, counter) or {0: _exactly(0)}
        return self.optional(stem, min(max(size, min(curve)), max(curve)), counter)

    def excess(self, measured: Curve, usual: Curve, size: float) -> float:
        """What a cache effect adds. The caches hold only so much, so it stops growing."""
        if not (measured and usual and size):
            return 0.0
        size = min(size, max(measured))
        return max(0.0, _at(measured, size, "value") - _at(usual, size, "value"))


def _exactly(value: float) -> Interval:
    return Interval(value, value, value)


def _at(curve: Curve, size: float, end: str) -> float:
    """Straight lines between the points, because a cost is a fixed part plus a part per byte."""
    sizes = list(curve)
    index = min(bisect_left(sizes, size), len(sizes) - 1)
    near = sizes[index]
    value: float = getattr(curve[near], end)
    if sizes[0] < size <= near:
        far = sizes[index - 1]
        return value + (size - near) * (value - float(getattr(curve[far], end))) / (near - far)
    # The slope between two close sizes is mostly noise.
    others = [other for other in sizes if not near / 2 < other < near * 2]
    if not others or not curve[near].value:
        return value * size / near
    far = min(others, key=lambda other: abs(other - near))
    slope = max(0.0, (1 - curve[far].value / curve[near].value) / (near - far))
    scale = 1 + slope * (size - near)
    return value * (scale if size > near else max(scale, size / near))
