"""Spikes: outliers that the next night does not repeat. They show how heavy the tails are."""

import numpy as np
from scipy.special import stdtr

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.limits import MIN_CHANGE, OUTLIER_ERRORS, SEVERAL_CASES, noise_limit

_MEMORY_NIGHTS = 60
_MARGIN = 1.5
_DEGREES = np.geomspace(4, 100, 32)
_OUTLIER_SHARES = stdtr(_DEGREES, -OUTLIER_ERRORS)
# The prior is the heaviest tail of _DEGREES, weighted as this many nights of one case.
_PRIOR_NIGHTS = 200


def _repeats(first: Floats, second: Floats) -> Flags:
    return second > first / 3


class Spikes:
    def __init__(self, size: int) -> None:
        self._last_rise = np.zeros(size)
        self._largest = np.zeros(size)
        self._nights_since = np.zeros(size)
        self._outliers = self._all_nights = 0.0

    @property
    def degrees(self) -> float:
        """The degrees of freedom of the t distribution with the share of outliers seen so far."""
        outlier = self._outliers + _OUTLIER_SHARES[0] * _PRIOR_NIGHTS
        return float(
            np.interp(-outlier / (self._all_nights + _PRIOR_NIGHTS), -_OUTLIER_SHARES, _DEGREES)
        )

    def review(self, rise: Floats, error: Floats, few_nights: Flags) -> tuple[Flags, Flags]:
        """The cases whose last night turned out a spike, and those for which tonight may be one."""
        timed, last = ~np.isnan(rise), self._last_rise
        passed = timed & ~_repeats(last, rise)
        decay = 1 - 1 / _MEMORY_NIGHTS
        outlier = passed & ~few_nights & (last > OUTLIER_ERRORS * error)
        self._outliers = decay * self._outliers + outlier.sum()
        self._all_nights = decay * self._all_nights + (timed & ~few_nights).sum()

        spiked = passed & (last > noise_limit(error, MIN_CHANGE))
        self._nights_since = np.where(spiked, 0, self._nights_since + timed)
        self._largest = np.maximum(self._largest, np.where(spiked, last, 0))
        self._largest[self._nights_since > _MEMORY_NIGHTS] = 0
        is_common = np.count_nonzero(self._largest) >= SEVERAL_CASES
        usual = self._largest.max() if is_common else self._largest
        self._last_rise = np.where(timed, rise, last)
        return spiked, (rise < _MARGIN * usual) & ~_repeats(rise, last)

    def forget_last_night(self, cases: Flags) -> None:
        self._last_rise[cases] = 0
