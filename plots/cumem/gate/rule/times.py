"""The rule for times: each night against the nights before it, for all cases at once."""

import numpy as np
from scipy.special import stdtr

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.alarms import Alarms
from cumem.gate.rule.assessment import Assessment
from cumem.gate.rule.baseline import MIN_NIGHTS, Baseline
from cumem.gate.rule.limits import GROSS_CHANGE, MANY_CASES, MIN_CHANGE, noise_limit
from cumem.gate.rule.short_history import early_min_change, outlier_first_nights
from cumem.gate.rule.significance import significant
from cumem.gate.rule.spikes import Spikes
from cumem.gate.rule.windows import Windows
from cumem.gate.timings import Timings, variance_share

_FALSE_ALARM_RATE = 0.002
_FALSE_SHARE = 0.01
_ONE_NIGHT_DEGREES = 6
_SUSPECT_P_VALUE = 0.05
_RUN_SPREADS = 2
_GROSS_NIGHTS = 4


class TimeRule:
    def __init__(self, size: int) -> None:
        self._baseline, self._spikes, self._alarms = Baseline(size), Spikes(size), Alarms(size)
        self._windows = Windows()
        self._latest = np.full(size, np.nan)

    def observe(self, number: int, timings: Timings) -> Assessment:
        """Judge a night, and learn from it. `number` is how `onset` will name it."""
        baseline, alarms = self._baseline, self._alarms
        time = self._latest = np.log(timings.seconds)
        spread = baseline.run_spread(timings)
        expected = spread * np.sqrt(variance_share(timings.launches))
        error, change = baseline.error(expected), time - baseline.level
        timed, few_nights = ~np.isnan(change), baseline.noise_nights < MIN_NIGHTS
        limit = noise_limit(
            error, np.where(few_nights, early_min_change(change[few_nights & timed]), MIN_CHANGE)
        )
        # A disturbance slows some runs; a regression slows the fastest one too.
        undisturbed = np.log(timings.fastest_seconds) + _RUN_SPREADS * spread
        rise = np.fmin(time, undisturbed) - baseline.level

        spiked, may_be_spike = self._spikes.review(rise, error, few_nights)
        recovered = alarms.review(change, error)
        # When many cases recover at once, so have those that were about to alarm.
        self._windows.forget(spiked | recovered | (recovered.sum() >= MANY_CASES))
        self._windows.add(number, rise, np.where(few_nights, np.nan, error), self._spikes.degrees)
        found_slower, suspect = self._test(np.where(few_nights, np.nan, rise), error, may_be_spike)
        found_slower |= few_nights & (rise > limit) & ~may_be_spike
        if (new := found_slower & ~alarms.raised).any():
            alarms.raise_for(new, *self._windows.likeliest_step())
        only_evidence = alarms.raised & few_nights & (baseline.level_nights == 1)
        only_evidence &= number - alarms.onset >= MIN_NIGHTS - 1
        outliers = outlier_first_nights(
            only_evidence, self._windows.rises(MIN_NIGHTS - 1), expected
        )
        if outliers.any():
            self.accept(outliers)

        slower = alarms.raised & timed
        suspect = (suspect | (change > limit)) & ~slower
        onset = alarms.onset.copy()
        tonight = Assessment(time, change, error, limit, few_nights, suspect, slower, onset)
        baseline.learn(np.where(outliers, np.nan, time), suspect, slower, tonight.faster)
        return tonight

    def accept(self, cases: Flags) -> None:
        """Make the latest night the baseline of `cases`. What is known of their noise stays."""
        self._baseline.restart(cases, self._latest)
        self._alarms.clear(cases)
        self._spikes.forget_last_night(cases)
        self._windows.forget(cases)

    def _test(self, rise: Floats, error: Floats, may_be_spike: Flags) -> tuple[Flags, Flags]:
        """The cases that are slower tonight or in a window that ends tonight; the suspects."""
        window = self._windows.p_value(self._baseline.level_nights, self._baseline.noise_degrees)
        alone = np.where(rise > MIN_CHANGE, stdtr(_ONE_NIGHT_DEGREES, -rise / error), 1)
        p_value = np.minimum(window, np.where(may_be_spike, 1, alone))
        p_value[np.isnan(rise)] = np.nan
        found = significant(p_value, false_alarm_rate=_FALSE_ALARM_RATE, false_share=_FALSE_SHARE)
        suspect = np.minimum(alone, window) < _SUSPECT_P_VALUE
        # A case too noisy for the tests fails on several nights in a row far above its usual.
        ceiling, latest = self._baseline.ceiling(), self._windows.rises(_GROSS_NIGHTS)
        gross = (latest > ceiling).all(axis=0) & (latest.mean(axis=0) > GROSS_CHANGE)
        suspect |= rise > np.maximum(ceiling, GROSS_CHANGE / 2)
        return (found | gross) & (rise > MIN_CHANGE / 2), suspect
