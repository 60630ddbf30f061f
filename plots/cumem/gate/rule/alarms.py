"""Regressions that were raised, and from which the case has not yet recovered."""

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.limits import CLEAR_ERRORS, MANY_CASES, MIN_CHANGE

_RECOVERED_LOG_ODDS = 3.0
_SIZE_SMOOTHING = 0.25
"""The weight of a slow night in the moving average of a slowdown's size."""


class Alarms:
    """An alarm ends by a CUSUM test for recovery, not on one night under the threshold."""

    def __init__(self, size: int) -> None:
        self.onset = np.zeros(size, np.intp)
        """The night on which each slowdown began."""
        self._size = np.zeros(size)
        self._log_odds = np.zeros(size)

    @property
    def raised(self) -> Flags:
        return self._size > 0

    def review(self, change: Floats, error: Floats) -> Flags:
        """End, and return, the alarms of cases whose odds of having recovered are 20 to 1."""
        active = self.raised & ~np.isnan(change)
        evidence = self._size * (self._size / 2 - change) / error**2
        self._log_odds = np.where(active, np.maximum(self._log_odds + evidence, 0), self._log_odds)
        self._size += np.where(active & (evidence <= 0), change - self._size, 0) * _SIZE_SMOOTHING
        recovered = active & (
            (self._log_odds > _RECOVERED_LOG_ODDS) | (self._size < MIN_CHANGE / 2)
        )
        if active.sum() >= MANY_CASES and np.median(evidence[active]) > 0:
            # Most have recovered tonight. Alone, a noisy case would need more nights to show it.
            recovered |= active & (change < CLEAR_ERRORS * error)
        self.clear(recovered)
        return recovered

    def raise_for(self, cases: Flags, size: Floats, onset: Indices) -> None:
        self._size[cases], self.onset[cases] = size[cases], onset[cases]

    def clear(self, cases: Flags) -> None:
        self._size[cases] = self._log_odds[cases] = 0
