"""Cases as charts need them: a value, its spread and the series that it belongs to."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from cumem.model import Case

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)
PAYLOAD_COUNTERS = ("bytes_to_device", "bytes_to_host")
TRANSFER = "transfer_"
SATURATING_BYTES = 16 * 2**20
# Beyond these a figure is not a measurement, and it would overflow an axis.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1e-15, 1e12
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


def is_time(seconds: float) -> bool:
    return _SHORTEST_SECONDS <= seconds <= _LONGEST_SECONDS


def is_drawable(case: Case) -> bool:
    return is_time(case.seconds or 0)


def is_resident(case: Case) -> bool:
    payload = [case.counters.get(key) for key in PAYLOAD_COUNTERS]
    return payload == [0, 0] or case.name.route == "resident"


@dataclass(frozen=True)
class Reading:
    value: float
    low: float
    high: float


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
    def repeated(self) -> bool:
        return len(self.case.times) > 1

    @property
    def seconds(self) -> float:
        return self.case.seconds or 0.0

    @property
    def time(self) -> Reading:
        """The spread is the range of the repetitions, or with only one, of 80% of its samples."""
        ends = self.case.times
        if not self.repeated:
            ends = tuple(self.case.counters.get(f"p{p}_seconds", self.seconds) for p in (10, 90))
        if not all(map(is_time, ends)):
            ends = (self.seconds,)
        return Reading(self.seconds, min(ends), max(ends))

    @property
    def has_rate(self) -> bool:
        return _LOWEST_RATE < (self.case.bytes_per_second or 0) < _HIGHEST_RATE

    @property
    def bytes_moved(self) -> float:
        return (self.case.bytes_per_second or 0) * self.seconds

    @property
    def rate(self) -> Reading:
        time, moved = self.time, self.bytes_moved
        return Reading(moved / time.value, moved / time.high, moved / time.low)


def points_of(cases: Iterable[Case]) -> list[Point]:
    return [Point(case) for case in cases if is_drawable(case)]


def at_size(cases: Iterable[Case], size: int) -> list[Case]:
    return [case for case in cases if (case.name.size or 0) == size]


def largest_size(cases: Iterable[Case]) -> int:
    """The largest measured size, 0 for none. Resident cases count only when they are alone."""
    points = points_of(cases)
    crossing = [point for point in points if not is_resident(point.case)]
    return max((point.size for point in crossing or points), default=0)
