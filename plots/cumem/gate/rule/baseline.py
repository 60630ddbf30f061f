"""Each case's baseline: its usual time, and how far a night deviates from it."""

from collections import deque

import numpy as np

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.noise import night_deviation
from cumem.gate.rule.sample import Sample
from cumem.gate.rule.windows import LONGEST_WINDOW
from cumem.gate.timings import Timings

MIN_NIGHTS = 5
BASELINE_NIGHTS = 30
_NOISE_NIGHTS = 60
_MIN_DEGREES = 8
_SPEED_UP_NIGHTS = (3, 14)


class Baseline:
    def __init__(self, size: int) -> None:
        self.level = np.full(size, np.nan)
        """Fixed after `BASELINE_NIGHTS`, so that a lasting slowdown never becomes the baseline."""
        self._first = Sample(size, BASELINE_NIGHTS)
        self._recent = Sample(size, _NOISE_NIGHTS)
        self._spreads = Sample(size, _NOISE_NIGHTS)
        self._faster = Sample(size, max(_SPEED_UP_NIGHTS))
        self._pending: deque[Floats] = deque(maxlen=LONGEST_WINDOW)

    @property
    def level_nights(self) -> Floats:
        return self._first.count

    @property
    def noise_nights(self) -> Floats:
        return self._recent.count

    @property
    def noise_degrees(self) -> Floats:
        """The spread of a night's runs is weighted as three more degrees of freedom."""
        return np.maximum(self._recent.count + 3 * self._spreads.count, _MIN_DEGREES)

    def run_spread(self, tonight: Timings) -> Floats:
        """The usual spread between runs, tonight's included; NaN where none is known."""
        self._spreads.add(tonight.spread**2, tonight.spread_degrees > 0)
        return np.sqrt(self._spreads.trimmed_mean())

    def error(self, expected: Floats) -> Floats:
        """The standard error of a night's change. Runs predict a deviation of `expected`."""
        deviation = night_deviation(self._recent.deviation(), self._recent.count, expected)
        return deviation * np.sqrt(1 + 1 / np.maximum(self._first.count, 1))

    def ceiling(self) -> Floats:
        """The 90th percentile of the recent changes that raised no alarm."""
        ceiling: Floats = self._recent.quantile(0.9) - self.level
        return ceiling

    def learn(self, times: Floats, suspect: Flags, slower: Flags, faster: Flags) -> None:
        """A night is added once its case is no longer suspect, and never if it has alarmed."""
        self._pending.append(np.where(faster, np.nan, times))
        cleared = ~suspect & ~slower & ~np.isnan(times)
        for night in self._pending:
            self._recent.add(night, cleared)
            self._first.add(night, cleared & self._first.has_room)
            night[cleared | slower] = np.nan
        self.level = self._first.trimmed_mean()
        self._follow_speed_ups(times, faster)

    def restart(self, cases: Flags, times: Floats) -> None:
        """Start again from `times`, with the same noise; where that is NaN, from nothing."""
        jump = times - self.level
        self._recent.shift(cases, jump)
        self._recent.clear(cases & np.isnan(jump))
        self._faster.clear(cases)
        for night in self._pending:
            night[cases] = np.nan
        self._first.clear(cases)
        self._first.add(times, cases)
        self.level = self._first.trimmed_mean()

    def _follow_speed_ups(self, times: Floats, faster: Flags) -> None:
        """A speed-up becomes the baseline once it has lasted as many nights as that has."""
        self._faster.clear(~faster & ~np.isnan(times))
        self._faster.add(times, faster)
        lasting = self._faster.count >= np.clip(self._first.count, *_SPEED_UP_NIGHTS)
        if lasting.any():
            self.restart(lasting, self._faster.trimmed_mean())
