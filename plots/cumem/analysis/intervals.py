"""The interval of a case's time."""

from dataclasses import dataclass
from enum import Enum

from cumem.model import Case

# Beyond these a figure is not a measurement, and it would overflow an axis.
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1e-15, 1e12
_REPORTED_ENDS = ("low_seconds", "high_seconds")
_SAMPLE_ENDS = ("p10_seconds", "p90_seconds")


@dataclass(frozen=True)
class Interval:
    """A time or a rate, with the ends of its interval."""

    value: float
    low: float
    high: float

    @property
    def relative_width(self) -> float:
        return (self.high - self.low) / self.value if self.value else 0.0

    def scaled(self, factor: float) -> "Interval":
        return Interval(self.value * factor, self.low * factor, self.high * factor)


class Basis(Enum):
    """What a case's interval is made from, best first."""

    ROUNDS = "rounds"
    """Its rows' own interval: where another run should land nine times in ten."""
    REPEATS = "repeats"
    """The least and the most of its repetitions and runs."""
    DEVIATION = "deviation"
    """About two standard deviations to each side, where a file has only aggregates."""
    SAMPLES = "samples"
    """The 10th to the 90th percentile of one repetition's samples."""
    NONE = "none"


def is_time(seconds: float) -> bool:
    return _SHORTEST_SECONDS <= seconds <= _LONGEST_SECONDS


def basis_of(case: Case) -> Basis:
    if _ends(case, _REPORTED_ENDS):
        return Basis.ROUNDS
    if len(case.times) > 1:
        return Basis.REPEATS if all(map(is_time, case.times)) else Basis.NONE
    if case.deviation:
        return Basis.DEVIATION
    return Basis.SAMPLES if _ends(case, _SAMPLE_ENDS) else Basis.NONE


def interval_of(case: Case) -> Interval:
    """In seconds; all zero for a case that was not measured.

    The rows' intervals pool as all counters do, by their medians. Repetitions and runs that lie
    outside widen the result: the machine has shown that it can land there.
    """
    seconds = case.seconds or 0.0
    reach = 1 + 2 * case.deviation / (seconds or 1)
    ends = {
        Basis.ROUNDS: (*_ends(case, _REPORTED_ENDS), seconds, *filter(is_time, case.times)),
        Basis.REPEATS: case.times,
        Basis.DEVIATION: (seconds / reach, seconds * reach),
        Basis.SAMPLES: _ends(case, _SAMPLE_ENDS),
        Basis.NONE: (seconds,),
    }[basis_of(case)]
    return Interval(seconds, min(ends), max(ends))


def overlap(one: Interval, other: Interval) -> bool:
    """Whether they overlap. A mean can lie outside its samples' percentiles, and counts too."""
    lows = (min(each.low, each.value) for each in (one, other))
    highs = (max(each.high, each.value) for each in (one, other))
    return max(lows) <= min(highs)


def _ends(case: Case, counters: tuple[str, str]) -> tuple[float, ...]:
    """Both, or neither if one is absent or no time."""
    ends = tuple(case.counters.get(counter, 0.0) for counter in counters)
    return ends if all(map(is_time, ends)) else ()
