"""The latest nights of each case, and whether together they are slower than noise explains."""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.limits import FLOOR

LONGEST_STRETCH = 10
_LEAD = 1.0
"""How far a stretch's highest score counts beyond the next, so that no spike carries it."""


class _ScoredNight(NamedTuple):
    number: int
    rise: Floats
    score: Floats


class Stretches:
    def __init__(self) -> None:
        self._latest_first: deque[_ScoredNight] = deque(maxlen=LONGEST_STRETCH)

    def add(self, number: int, rise: Floats, error: Floats, tail_degrees: float) -> None:
        """A night's score is the normal deviate that is as rare as its rise is under t."""
        score = -ndtri(np.clip(stdtr(tail_degrees, -rise / error), 1e-15, 1 - 1e-15))
        self._latest_first.appendleft(_ScoredNight(number, rise.copy(), score))

    def forget(self, cases: Flags) -> None:
        for night in self._latest_first:
            night.rise[cases] = night.score[cases] = np.nan

    def chance(self, baseline_nights: Floats, noise_degrees: Floats) -> Floats:
        """By Stouffer's method, the lowest p-value of the last two, three or more nights."""
        chance = np.ones(len(baseline_nights))
        total, rise, nights = np.zeros((3, len(chance)))
        highest, second = np.full((2, len(chance)), -10.0)
        for night in self._latest_first:
            scored = ~np.isnan(night.score)
            nights += scored
            total += np.where(scored, night.score, 0)
            rise += np.where(scored, night.rise, 0)
            second = np.fmax(second, np.minimum(highest, night.score))
            highest = np.fmax(highest, night.score)
            (cases,) = np.nonzero((nights > 1) & (rise > FLOOR * nights))
            counted = (total - np.maximum(highest - second - _LEAD, 0))[cases]
            length, baseline = nights[cases], baseline_nights[cases]
            # All nights of a stretch share the error of the baseline.
            error = np.sqrt(length * (baseline + length) / (baseline + 1))
            # The short stretches get most of the false alarms that are allowed.
            weighted = stdtr(noise_degrees[cases], -counted / error) * (length - 1) ** 2
            chance[cases] = np.minimum(chance[cases], weighted)
        return chance

    def rises(self, nights: int = LONGEST_STRETCH) -> Floats:
        """A row for each of the last `nights`, the latest first."""
        return np.array([night.rise for night in self._latest_first][:nights])

    def likeliest_step(self) -> tuple[Floats, Indices]:
        """The size and the first night of the step that fits the latest nights best."""
        rises = self.rises()
        total = np.nancumsum(rises, axis=0)
        nights = np.maximum(np.cumsum(~np.isnan(rises), axis=0), 1)
        age = np.argmax(total / np.sqrt(nights), axis=0)
        numbers = np.array([night.number for night in self._latest_first])
        return (total / nights)[age, np.arange(len(age))], numbers[age]
