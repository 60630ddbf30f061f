"""A sample of nights for each case, and statistics of it that a spike does not move."""

import numpy as np

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.limits import OUTLIER_ERRORS

_TRIMMED_SHARE = 0.2
_DEVIATIONS_PER_MAD = 1.4826


class Sample:
    """The last `capacity` values of each case."""

    def __init__(self, size: int, capacity: int) -> None:
        self._values = np.full((size, capacity), np.nan)
        self._added = np.zeros(size, np.intp)
        self._capacity = capacity

    @property
    def count(self) -> Floats:
        return np.minimum(self._added, self._capacity).astype(float)

    @property
    def has_room(self) -> Flags:
        return self._added < self._capacity

    def add(self, values: Floats, cases: Flags) -> None:
        """NaN values are passed over."""
        (rows,) = np.nonzero(cases & ~np.isnan(values))
        self._values[rows, self._added[rows] % self._capacity] = values[rows]
        self._added[rows] += 1

    def clear(self, cases: Flags) -> None:
        self._values[cases], self._added[cases] = np.nan, 0

    def shift(self, cases: Flags, by: Floats) -> None:
        self._values[cases] += by[cases, None]

    def quantile(self, share: float) -> Floats:
        return self._quantile(self._values, share)

    def trimmed_mean(self) -> Floats:
        """Without the highest and lowest fifth; NaN for a case that has no value."""
        count, rank = self.count, np.arange(self._capacity)
        cut = np.floor(count * _TRIMMED_SHARE)
        kept = (rank >= cut[:, None]) & (rank < (count - cut)[:, None])
        total: Floats = np.sum(np.sort(self._values), axis=1, where=kept)
        return total / np.where(count > 0, count - 2 * cut, np.nan)

    def deviation(self) -> Floats:
        """The standard deviation, with outliers pulled in to 3 MADs; NaN under two values."""
        count = self.count
        distance = np.abs(self._values - self.trimmed_mean()[:, None])
        most = OUTLIER_ERRORS * _DEVIATIONS_PER_MAD * self._quantile(distance, 0.5)
        squares: Floats = np.nansum(np.minimum(distance, most[:, None]) ** 2, axis=1)
        return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))

    def _quantile(self, values: Floats, share: float) -> Floats:
        # np.nanquantile works a row at a time, which is too slow for years of nights.
        ordered, rows = np.sort(values), np.arange(len(values))
        rank = share * np.maximum(self.count - 1, 0)
        below, above = np.floor(rank).astype(np.intp), np.ceil(rank).astype(np.intp)
        return (ordered[rows, below] + ordered[rows, above]) / 2
