"""Measured cases: a value, its interval and the series that it belongs to."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from cumem.analysis.intervals import Interval, interval_of, is_time
from cumem.model import Case

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
PAYLOAD_COUNTERS = ("bytes_to_device", "bytes_to_host")
# Beyond these a rate is not a measurement.
_LOWEST_RATE, _HIGHEST_RATE = 1e-9, 1e24


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def series_of(case: Case, *axes: str) -> str:
    """The identity without its family, its size and the parameters named in `axes`."""
    family, *parts = case.identity.split("/")
    dropped = tuple(f"{axis}:" for axis in (*axes, *(["size"] if case.name.size else [])))
    return "/".join(part for part in parts if not part.startswith(dropped)) or family


def is_rate(bytes_per_second: float) -> bool:
    return _LOWEST_RATE < bytes_per_second < _HIGHEST_RATE


def is_drawable(case: Case) -> bool:
    return is_time(case.seconds or 0)


def is_resident(case: Case) -> bool:
    payload = [case.counters.get(key) for key in PAYLOAD_COUNTERS]
    return payload == [0, 0] or case.resident


@dataclass(frozen=True)
class Point:
    """A measured case."""

    case: Case

    @property
    def series(self) -> str:
        return series_of(self.case)

    @property
    def size(self) -> int:
        return self.case.name.size or 0

    @property
    def seconds(self) -> float:
        return self.case.seconds or 0.0

    @cached_property
    def time(self) -> Interval:
        return interval_of(self.case)

    @property
    def has_rate(self) -> bool:
        return is_rate(self.case.bytes_per_second or 0)

    @property
    def bytes_moved(self) -> float:
        return (self.case.bytes_per_second or 0) * self.seconds

    @property
    def rate(self) -> Interval:
        return self.as_rate(self.time)

    @property
    def spread(self) -> Interval:
        """The times that were seen: the samples' 10th to 90th percentile, and each repetition."""
        ends = [self.case.counters.get(key, 0) for key in ("p10_seconds", "p90_seconds")]
        seen = [self.seconds, *filter(is_time, [*ends, *self.case.times])]
        return Interval(self.seconds, min(seen), max(seen))

    def as_rate(self, time: Interval) -> Interval:
        moved = self.bytes_moved
        return Interval(moved / time.value, moved / time.high, moved / time.low)


def points_of(cases: Iterable[Case]) -> list[Point]:
    return [Point(case) for case in cases if is_drawable(case)]


def by_series(points: Iterable[Point], axes: Sequence[str] = ()) -> dict[str, Point]:
    """`points` differ in more than `axes` and their size."""
    return {series_of(point.case, *axes): point for point in points}


def at_size(cases: Iterable[Case], size: int) -> list[Case]:
    return [case for case in cases if (case.name.size or 0) == size]


def largest_size(cases: Iterable[Case]) -> int:
    """The largest measured size, 0 for none. Resident cases count only when they are alone."""
    points = points_of(cases)
    crossing = [point for point in points if not is_resident(point.case)]
    return max((point.size for point in crossing or points), default=0)
