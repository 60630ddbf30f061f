"""The rule for `p99_seconds`, which can grow a hundredfold while a case's time stays put."""

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices
from cumem.gate.rule.baseline import BASELINE_NIGHTS, MIN_NIGHTS
from cumem.gate.rule.sample import Sample
from cumem.text.units import duration

TAIL_FACTOR = 5
TAIL_NIGHTS = 3


def describe_tail(before: float, after: float) -> str:
    return f"in its tail: p99 {duration(before)} -> {duration(after)}"


class TailRule:
    def __init__(self, size: int) -> None:
        self.usual = np.full(size, np.nan)
        """The upper quartile of the baseline's nights, in seconds."""
        self.grown = np.zeros(size, dtype=bool)
        self.onset: Indices = np.zeros(size, np.intp)
        self._baseline = Sample(size, BASELINE_NIGHTS)
        self._high_nights = np.zeros(size)

    def observe(self, number: int, tails: Floats) -> None:
        high = (tails > TAIL_FACTOR * self.usual) & (self._baseline.count >= MIN_NIGHTS)
        self.onset[high & (self._high_nights == 0)] = number
        self._high_nights = (self._high_nights + high) * (high | np.isnan(tails))
        self.grown = high & (self._high_nights >= TAIL_NIGHTS)
        # The first night of each high streak counts, so that frequent stalls enter the baseline.
        is_added = (self._high_nights <= 1) & self._baseline.has_room & ~np.isnan(tails)
        if is_added.any():
            self._baseline.add(tails, is_added)
            self.usual = self._baseline.quantile(0.75)

    def accept(self, cases: Flags) -> None:
        self._baseline.clear(cases)
        self._high_nights[cases] = 0
