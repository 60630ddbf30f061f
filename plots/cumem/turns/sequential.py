"""A group sequential test of paired times, with repeated confidence intervals.

Each look spends a part of the error rate, and the parts add up to the whole. So the intervals of
all looks hold together, and stopping at any of them raises no error.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from math import exp, inf, log, log1p, sqrt
from statistics import fmean, median
from typing import TypeVar

from scipy.special import stdtr, stdtrit

ERROR_RATE = 0.05
_SPENT_EARLY = 0.01
"""The part that all early looks share. The last look keeps the rest, and so most of its power."""
_FIRST_LOOK = 4
_TRIMMED_TURNS = 0.25
_TRIMMED_REPEATS = 0.1

_Key = TypeVar("_Key")


class Answer(Enum):
    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Change:
    """B against A."""

    answer: Answer
    ratio: float
    """B's time over A's."""
    low: float
    high: float
    """The ratio's 95% interval. It runs from 0 to infinity while there are too few repeats."""
    a_seconds: float
    repeats: int

    @property
    def b_seconds(self) -> float:
        return self.a_seconds * self.ratio


@dataclass
class Evidence:
    """What the repeats of one pair have shown."""

    log_ratios: list[float] = field(default_factory=list)
    a_seconds: list[float] = field(default_factory=list)
    is_last_look: bool = False

    def add_repeat(self, a_turns: Sequence[float], b_turns: Sequence[float]) -> None:
        """The turns of one process share its bias, so together they count as one observation."""
        ratios = [log(b / a) for a, b in zip(a_turns, b_turns, strict=True)]
        self.log_ratios.append(fmean(_trimmed(ratios, _TRIMMED_TURNS)))
        self.a_seconds.append(median(a_turns))

    @property
    def error_rate(self) -> float:
        """What this look may spend. The early shares, for 4, 5, 6... repeats, add up to 1."""
        if self.is_last_look:
            return ERROR_RATE - _SPENT_EARLY
        count = len(self.log_ratios)
        share = (_FIRST_LOOK - 1) / (count * (count - 1)) if count >= _FIRST_LOOK else 0
        return _SPENT_EARLY * share


@dataclass(frozen=True)
class _Test:
    centre: float
    half_width: float
    p_value: float
    """Scaled by the look's share of the error rate, so that it compares with the whole rate."""


def judge(evidence: Mapping[_Key, Evidence], threshold: float) -> dict[_Key, Change]:
    """Slower and faster need a proven direction, and an estimate beyond the threshold.

    The same needs the whole interval within the threshold, so noise never counts as sameness.
    """
    tests = {key: _test(each) for key, each in evidence.items() if each.log_ratios}
    proof = _largest_discovery([test.p_value for test in tests.values()])
    changes = {}
    for key, test in tests.items():
        if abs(test.centre) + test.half_width <= log1p(threshold):
            answer = Answer.SAME
        elif abs(test.centre) > log1p(threshold) and test.p_value <= proof:
            answer = Answer.SLOWER if test.centre > 0 else Answer.FASTER
        else:
            answer = Answer.UNKNOWN
        low, high = (exp(test.centre + side * test.half_width) for side in (-1, 1))
        a_seconds = evidence[key].a_seconds
        changes[key] = Change(
            answer, exp(test.centre), low, high, median(a_seconds), len(a_seconds)
        )
    return changes


def _test(evidence: Evidence) -> _Test:
    """Tukey and McLaughlin's t-test on the trimmed mean, which an odd process cannot drag along."""
    count, error_rate = len(evidence.log_ratios), evidence.error_rate
    kept = _trimmed(evidence.log_ratios, _TRIMMED_REPEATS)
    centre, degrees = fmean(kept), len(kept) - 1
    if not (degrees and error_rate):
        return _Test(centre, inf, inf)
    winsorized = kept + [kept[0], kept[-1]] * ((count - len(kept)) // 2)
    mean = fmean(winsorized)
    error = sqrt(sum((value - mean) ** 2 for value in winsorized) / (len(kept) * degrees))
    error = max(error, 1e-12)  # a coarse clock can give the same times in every repeat
    p_value = 2 * float(stdtr(degrees, -abs(centre) / error))
    half_width = -float(stdtrit(degrees, error_rate / 2)) * error
    return _Test(centre, half_width, p_value * ERROR_RATE / error_rate)


def _largest_discovery(p_values: Sequence[float]) -> float:
    """Benjamini and Hochberg's step-up rule, so that more cases bring no more false alarms."""
    ranked = enumerate(sorted(p_values), start=1)
    return max((p for rank, p in ranked if p <= ERROR_RATE * rank / len(p_values)), default=-1)


def _trimmed(values: Sequence[float], share: float) -> list[float]:
    """In order, without that share at each end."""
    cut = int(share * len(values))
    return sorted(values)[cut : len(values) - cut]
