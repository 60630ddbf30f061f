"""Spikes: odd nights that the next night does not repeat. They show how heavy the tails are."""

import numpy as np
from scipy.special import stdtr

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.limits import FLOOR, ODD_ERRORS, SEVERAL_CASES, far_limit

_MEMORY_NIGHTS = 60
_MARGIN = 1.5
_DEGREES = np.geomspace(4, 100, 32)
_ODD_CHANCES = stdtr(_DEGREES, -ODD_ERRORS)
# Until this many nights of any case tell otherwise, the tails are the heaviest of those.
_PRIOR_NIGHTS = 200


def _repeats(first: Floats, second: Floats) -> Flags:
    return second > first / 3


class Spikes:
    def __init__(self, size: int) -> None:
        self._last_rise = np.zeros(size)
        self._largest = np.zeros(size)
        self._nights_since = np.zeros(size)
        self._odd_nights = self._all_nights = 0.0

    @property
    def degrees(self) -> float:
        """Those of the t distribution that has as many odd nights as all cases together."""
        odd = self._odd_nights + _ODD_CHANCES[0] * _PRIOR_NIGHTS
        return float(np.interp(-odd / (self._all_nights + _PRIOR_NIGHTS), -_ODD_CHANCES, _DEGREES))

    def review(self, rise: Floats, error: Floats, young: Flags) -> tuple[Flags, Flags]:
        """The cases whose last night turned out a spike, and those for which tonight may be one."""
        timed, last = ~np.isnan(rise), self._last_rise
        passed = timed & ~_repeats(last, rise)
        fading = 1 - 1 / _MEMORY_NIGHTS
        odd = passed & ~young & (last > ODD_ERRORS * error)
        self._odd_nights = fading * self._odd_nights + odd.sum()
        self._all_nights = fading * self._all_nights + (timed & ~young).sum()

        spiked = passed & (last > far_limit(error, FLOOR))
        self._nights_since = np.where(spiked, 0, self._nights_since + timed)
        self._largest = np.maximum(self._largest, np.where(spiked, last, 0))
        self._largest[self._nights_since > _MEMORY_NIGHTS] = 0
        is_common = np.count_nonzero(self._largest) >= SEVERAL_CASES
        usual = self._largest.max() if is_common else self._largest
        self._last_rise = np.where(timed, rise, last)
        return spiked, (rise < _MARGIN * usual) & ~_repeats(rise, last)

    def forget_last_night(self, cases: Flags) -> None:
        self._last_rise[cases] = 0
