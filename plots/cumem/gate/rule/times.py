"""The rule for times: each night against the nights before it, for all cases at once."""

import numpy as np
from scipy.special import stdtr

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.alarms import Alarms
from cumem.gate.rule.assessment import Assessment
from cumem.gate.rule.discoveries import discoveries
from cumem.gate.rule.limits import FLOOR, GROSS, MANY_CASES, far_limit
from cumem.gate.rule.normal import MIN_NIGHTS, Normal
from cumem.gate.rule.spikes import Spikes
from cumem.gate.rule.stretches import Stretches
from cumem.gate.rule.young import freak_first_nights, young_floor
from cumem.gate.timings import Timings, variance_share

_FALSE_ALARM_RATE = 0.002
_FALSE_SHARE = 0.01
_ONE_NIGHT_DEGREES = 6
_SUSPECT_CHANCE = 0.05
_LAUNCH_SPREADS = 2
_GROSS_NIGHTS = 4


class TimeRule:
    def __init__(self, size: int) -> None:
        self._normal, self._spikes, self._alarms = Normal(size), Spikes(size), Alarms(size)
        self._stretches = Stretches()
        self._latest = np.full(size, np.nan)

    def observe(self, number: int, timings: Timings) -> Assessment:
        """Judge a night, and learn from it. `number` is how `onset` will name it."""
        normal, alarms = self._normal, self._alarms
        time = self._latest = np.log(timings.seconds)
        spread = normal.launch_spread(timings)
        expected = spread * np.sqrt(variance_share(timings.launches))
        error, change = normal.error(expected), time - normal.level
        timed, young = ~np.isnan(change), normal.noise_nights < MIN_NIGHTS
        limit = far_limit(error, np.where(young, young_floor(change[young & timed]), FLOOR))
        # A disturbance slows some launches; a regression slows the fastest one too.
        undisturbed = np.log(timings.fastest_seconds) + _LAUNCH_SPREADS * spread
        rise = np.fmin(time, undisturbed) - normal.level

        spiked, may_be_spike = self._spikes.review(rise, error, young)
        mended = alarms.review(change, error)
        # What mends many cases has also mended those that were about to alarm.
        self._stretches.forget(spiked | mended | (mended.sum() >= MANY_CASES))
        self._stretches.add(number, rise, np.where(young, np.nan, error), self._spikes.degrees)
        proven, suspect = self._test(np.where(young, np.nan, rise), error, may_be_spike)
        proven |= young & (rise > limit) & ~may_be_spike
        if (new := proven & ~alarms.raised).any():
            alarms.raise_for(new, *self._stretches.likeliest_step())
        only_witness = alarms.raised & young & (normal.baseline_nights == 1)
        only_witness &= number - alarms.onset >= MIN_NIGHTS - 1
        freaks = freak_first_nights(only_witness, self._stretches.rises(MIN_NIGHTS - 1), expected)
        if freaks.any():
            self.accept(freaks)

        slower = alarms.raised & timed
        suspect = (suspect | (change > limit)) & ~slower
        onset = alarms.onset.copy()
        tonight = Assessment(time, change, error, limit, young, suspect, slower, onset)
        normal.learn(np.where(freaks, np.nan, time), suspect, slower, tonight.faster)
        return tonight

    def accept(self, cases: Flags) -> None:
        """Make the latest night the normal for `cases`. What is known of their noise stays."""
        self._normal.restart(cases, self._latest)
        self._alarms.clear(cases)
        self._spikes.forget_last_night(cases)
        self._stretches.forget(cases)

    def _test(self, rise: Floats, error: Floats, may_be_spike: Flags) -> tuple[Flags, Flags]:
        """The cases that tonight, or a stretch that ends with it, proves slower; the suspects."""
        stretch = self._stretches.chance(self._normal.baseline_nights, self._normal.noise_degrees)
        alone = np.where(rise > FLOOR, stdtr(_ONE_NIGHT_DEGREES, -rise / error), 1)
        chance = np.minimum(stretch, np.where(may_be_spike, 1, alone))
        chance[np.isnan(rise)] = np.nan
        found = discoveries(chance, false_alarm_rate=_FALSE_ALARM_RATE, false_share=_FALSE_SHARE)
        suspect = np.minimum(alone, stretch) < _SUSPECT_CHANCE
        # Noise can be too wide for the tests, and still be plainly left behind.
        ceiling, latest = self._normal.ceiling(), self._stretches.rises(_GROSS_NIGHTS)
        gross = (latest > ceiling).all(axis=0) & (latest.mean(axis=0) > GROSS)
        suspect |= rise > np.maximum(ceiling, GROSS / 2)
        return (found | gross) & (rise > FLOOR / 2), suspect
