"""What is normal for each case: its time, and how far a night strays from it."""

from collections import deque

import numpy as np

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.noise import night_deviation
from cumem.gate.rule.sample import Sample
from cumem.gate.rule.stretches import LONGEST_STRETCH
from cumem.gate.timings import Timings

MIN_NIGHTS = 5
BASELINE_NIGHTS = 30
_NOISE_NIGHTS = 60
_MIN_DEGREES = 8
_SPEED_UP_NIGHTS = (3, 14)


class Normal:
    def __init__(self, size: int) -> None:
        self.level = np.full(size, np.nan)
        """Fixed once the baseline is full, so that a slowdown never becomes normal by age."""
        self._baseline = Sample(size, BASELINE_NIGHTS)
        self._recent = Sample(size, _NOISE_NIGHTS)
        self._spreads = Sample(size, _NOISE_NIGHTS)
        self._faster = Sample(size, max(_SPEED_UP_NIGHTS))
        self._waiting: deque[Floats] = deque(maxlen=LONGEST_STRETCH)

    @property
    def baseline_nights(self) -> Floats:
        return self._baseline.count

    @property
    def noise_nights(self) -> Floats:
        return self._recent.count

    @property
    def noise_degrees(self) -> Floats:
        """A night's launches tell as much of the noise as about three more nights."""
        return np.maximum(self._recent.count + 3 * self._spreads.count, _MIN_DEGREES)

    def launch_spread(self, tonight: Timings) -> Floats:
        """The usual one, tonight's included; NaN where no night has shown it."""
        self._spreads.add(tonight.spread**2, tonight.spread_degrees > 0)
        return np.sqrt(self._spreads.trimmed_mean())

    def error(self, expected: Floats) -> Floats:
        """The standard error of a night's change. Launches predict a deviation of `expected`."""
        deviation = night_deviation(self._recent.deviation(), self._recent.count, expected)
        return deviation * np.sqrt(1 + 1 / np.maximum(self._baseline.count, 1))

    def ceiling(self) -> Floats:
        """The change that nine ordinary nights in ten stay under."""
        ceiling: Floats = self._recent.quantile(0.9) - self.level
        return ceiling

    def learn(self, times: Floats, suspect: Flags, slower: Flags, faster: Flags) -> None:
        """A night joins the normal once its case is not suspect, and never if it has alarmed."""
        self._waiting.append(np.where(faster, np.nan, times))
        cleared = ~suspect & ~slower & ~np.isnan(times)
        for night in self._waiting:
            self._recent.add(night, cleared)
            self._baseline.add(night, cleared & self._baseline.has_room)
            night[cleared | slower] = np.nan
        self.level = self._baseline.trimmed_mean()
        self._follow_speed_ups(times, faster)

    def restart(self, cases: Flags, times: Floats) -> None:
        """Start again from `times`, with the same noise; where that is NaN, from nothing."""
        jump = times - self.level
        self._recent.shift(cases, jump)
        self._recent.clear(cases & np.isnan(jump))
        self._faster.clear(cases)
        for night in self._waiting:
            night[cases] = np.nan
        self._baseline.clear(cases)
        self._baseline.add(times, cases)
        self.level = self._baseline.trimmed_mean()

    def _follow_speed_ups(self, times: Floats, faster: Flags) -> None:
        """One that has lasted as many nights as the baseline has becomes the baseline."""
        self._faster.clear(~faster & ~np.isnan(times))
        self._faster.add(times, faster)
        lasting = self._faster.count >= np.clip(self._baseline.count, *_SPEED_UP_NIGHTS)
        if lasting.any():
            self.restart(lasting, self._faster.trimmed_mean())
