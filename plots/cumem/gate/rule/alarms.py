"""Regressions that were raised and are not yet mended."""

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.limits import FAR_ERRORS, FLOOR, MANY_CASES

_MENDED_LOG_ODDS = 3.0
_FOLLOW_RATE = 0.25


class Alarms:
    """An alarm ends on evidence that the case is back, not on one night under the threshold."""

    def __init__(self, size: int) -> None:
        self.onset = np.zeros(size, np.intp)
        """The night on which each slowdown began."""
        self._size = np.zeros(size)
        self._log_odds = np.zeros(size)

    @property
    def raised(self) -> Flags:
        return self._size > 0

    def review(self, change: Floats, error: Floats) -> Flags:
        """End, and return, the alarms of cases that are more likely mended than not by 20 to 1."""
        active = self.raised & ~np.isnan(change)
        tonight = self._size * (self._size / 2 - change) / error**2
        self._log_odds = np.where(active, np.maximum(self._log_odds + tonight, 0), self._log_odds)
        self._size += np.where(active & (tonight <= 0), change - self._size, 0) * _FOLLOW_RATE
        mended = active & ((self._log_odds > _MENDED_LOG_ODDS) | (self._size < FLOOR / 2))
        if active.sum() >= MANY_CASES and np.median(tonight[active]) > 0:
            # Noisy cases would each take several nights to prove what they show together.
            mended |= active & (change < FAR_ERRORS * error)
        self.clear(mended)
        return mended

    def raise_for(self, cases: Flags, size: Floats, onset: Indices) -> None:
        self._size[cases], self.onset[cases] = size[cases], onset[cases]

    def clear(self, cases: Flags) -> None:
        self._size[cases] = self._log_odds[cases] = 0
