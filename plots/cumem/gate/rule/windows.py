"""The latest nights of each case, and whether together they are slower than noise explains."""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.limits import MIN_CHANGE

LONGEST_WINDOW = 10
_MAX_LEAD = 1.0
"""A window's highest score counts up to this much over the next, so that no spike decides it."""


class _ScoredNight(NamedTuple):
    number: int
    rise: Floats
    score: Floats


class Windows:
    def __init__(self) -> None:
        self._latest_first: deque[_ScoredNight] = deque(maxlen=LONGEST_WINDOW)

    def add(self, number: int, rise: Floats, error: Floats, tail_degrees: float) -> None:
        """A night's score is the z-score with the p-value that its rise has under t."""
        score = -ndtri(np.clip(stdtr(tail_degrees, -rise / error), 1e-15, 1 - 1e-15))
        self._latest_first.appendleft(_ScoredNight(number, rise.copy(), score))

    def forget(self, cases: Flags) -> None:
        for night in self._latest_first:
            night.rise[cases] = night.score[cases] = np.nan

    def p_value(self, baseline_nights: Floats, noise_degrees: Floats) -> Floats:
        """By Stouffer's method, the lowest p-value of the last two, three or more nights."""
        p_value = np.ones(len(baseline_nights))
        total, rise, nights = np.zeros((3, len(p_value)))
        highest, second = np.full((2, len(p_value)), -10.0)
        for night in self._latest_first:
            scored = ~np.isnan(night.score)
            nights += scored
            total += np.where(scored, night.score, 0)
            rise += np.where(scored, night.rise, 0)
            second = np.fmax(second, np.minimum(highest, night.score))
            highest = np.fmax(highest, night.score)
            (cases,) = np.nonzero((nights > 1) & (rise > MIN_CHANGE * nights))
            counted = (total - np.maximum(highest - second - _MAX_LEAD, 0))[cases]
            length, baseline = nights[cases], baseline_nights[cases]
            # All nights of a window share the error of the baseline.
            error = np.sqrt(length * (baseline + length) / (baseline + 1))
            # Correct for testing several lengths, and the long windows the most.
            weighted = stdtr(noise_degrees[cases], -counted / error) * (length - 1) ** 2
            p_value[cases] = np.minimum(p_value[cases], weighted)
        return p_value

    def rises(self, nights: int = LONGEST_WINDOW) -> Floats:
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
