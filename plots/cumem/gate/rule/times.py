"""The rule for times: each case is tested alone, against the other cases, and in its groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, expm1

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices, count_of, quantile_of, right_aligned
from cumem.gate.rule.groups import SMALLEST_GROUP, groups_of
from cumem.gate.rule.levels import noise_of
from cumem.gate.rule.limits import (
    CLEAR_ERRORS,
    GROSS_CHANGE,
    MAX_ERROR,
    MIN_CHANGE,
    MIN_NIGHTS,
    NOTABLE_CHANGE,
    OUTLIER_ERRORS,
    RECENT_NIGHTS,
    gross_limit,
)
from cumem.gate.rule.steps import find_steps, lasting_steps
from cumem.gate.verdicts import TOO_EARLY, UNDECIDED, UNPROVEN, CaseVerdict, Verdict

LEAST_NOISE, LEAST_NOISE_OF_ONE_RUN = 0.005, 0.0125
"""One run, or runs that agree exactly, may show the ticks of a coarse timer."""
_PRIOR_NIGHTS = 3
_MANY_CASES = 10
_OWN_SHARE_OF_A_CONTRAST, _OWN_SHARE_OF_A_GROUP = 0.75, 0.5


@dataclass(frozen=True)
class Table:
    """The cases that were timed tonight, which is the last column of `times`."""

    names: Sequence[str]
    times: Floats
    accepted: Indices
    """The column at which each case's baseline may begin."""
    expected_noise: Floats
    """What the spread of its runs predicts; 0 where that is unknown."""
    least_noise: Floats
    remeasured: Flags
    """Tonight's time is the better of two measurements."""
    undecided: Flags
    """Its second look ended with no answer."""

    def since_accepted(self) -> Floats:
        columns = np.arange(self.times.shape[1])
        return np.where(columns >= self.accepted[:, None], self.times, np.nan)


class Assessment:
    """What the rule makes of tonight. Each array has an element for each case of the table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        # Two empty nights in front spare the first nights of a history a path of their own.
        padding = np.full((len(table.names), 2), np.nan)
        usable = np.hstack([padding, table.since_accepted()])
        self._times, columns = right_aligned(usable)
        self._columns = columns - padding.shape[1]
        self._known = count_of(table.times) - 1
        self.noise = self._noise(right_aligned(np.hstack([padding, table.times]))[0])
        steps = find_steps(self._times, self.noise, self._known, table.remeasured)
        self.baseline = np.where(steps.slower, steps.best.baseline, steps.tonight.baseline)
        self.baseline_start = self._night_of(steps.baseline_start)
        self.change, self.error = self._times[:, -1] - self.baseline, steps.tonight.error
        self.limit = np.where(
            self._known < MIN_NIGHTS,
            gross_limit(self.noise),
            np.maximum(MIN_CHANGE, CLEAR_ERRORS * self.error),
        )
        """The largest change that the usual noise explains."""
        self.slower, self.suspect = steps.slower, steps.suspect
        self._rise, self._nights = steps.best.rise, steps.best.nights
        if len(table.names) >= SMALLEST_GROUP:
            recent = usable[:, -RECENT_NIGHTS:]
            self._test_together(recent - quantile_of(recent)[:, None])
        self.slower &= ~(table.remeasured & (self.change < MIN_CHANGE))
        self.suspect |= self.slower
        # A small rise that a second look could not confirm waits for the next night.
        is_new = self._times[:, -2] - self.baseline < MIN_CHANGE
        is_small = self.change < gross_limit(self.noise)
        self._waits = self.slower & table.undecided & is_new & is_small
        self.slower &= ~self._waits

    def onset(self, at: int) -> int:
        """The night on which a slower case began to be so."""
        is_high = self._times[at] - self.baseline[at] > min(
            self._rise[at] / 2, OUTLIER_ERRORS * self.noise[at]
        )
        start = len(is_high) - self._nights[at]
        start += np.argmax(is_high[start:])
        while is_high[start - 1]:
            start -= 1
        return int(self._columns[at, start])

    def verdicts(self) -> dict[str, CaseVerdict]:
        is_shown = self.change > np.maximum(MIN_CHANGE, self._rise / 2)
        change = np.where(self.slower & ~is_shown, self._rise, self.change)
        outlier = np.abs(change) > np.clip(OUTLIER_ERRORS * self.error, MIN_CHANGE, GROSS_CHANGE)
        reasons = (
            (np.isnan(change), Verdict.NEW, ""),
            (self.slower & outlier & is_shown, Verdict.SLOWER, ""),
            (self.slower & (self._nights > 1), Verdict.SLOWER, "over several nights"),
            (self.slower, Verdict.SLOWER, "with cases like it"),
            (self._waits, Verdict.INCONCLUSIVE, UNDECIDED),
            (change < -self.limit, Verdict.FASTER, ""),
            (outlier & (change > 0), Verdict.INCONCLUSIVE, UNPROVEN),
            (self._known < MIN_NIGHTS, Verdict.INCONCLUSIVE, TOO_EARLY),
            (self.error > MAX_ERROR, Verdict.INCONCLUSIVE, "too noisy"),
            (outlier | (np.abs(change) > NOTABLE_CHANGE), Verdict.INCONCLUSIVE, "an outlier"),
            (np.ones_like(outlier), Verdict.SAME, ""),
        )
        first_reason = np.argmax([cases for cases, _, _ in reasons], axis=0)
        time = np.where(np.isnan(change), self._times[:, -1], self.baseline + change)
        verdicts = {}
        for at, name in enumerate(self._table.names):
            _, verdict, detail = reasons[first_reason[at]]
            ratio = None if verdict is Verdict.NEW else expm1(change[at])
            verdicts[name] = CaseVerdict(name, verdict, ratio, detail, exp(time[at]))
        return verdicts

    def _night_of(self, columns: Indices) -> Indices:
        return self._columns[np.arange(len(columns)), columns]

    def _noise(self, times: Floats) -> Floats:
        """While a case has few nights, its runs and the other cases speak for it."""
        own, nights = noise_of(times), np.minimum(self._known, RECENT_NIGHTS)
        if (is_young := (self._known > 0) & (self._known < MIN_NIGHTS)).any():
            # So early, any rise may be a regression, and only falls show the noise.
            falls = np.nanmax(-np.diff(times[is_young]), axis=1)
            shared = np.quantile(falls, 0.9, method="lower") if len(falls) >= _MANY_CASES else 0
            own[is_young] = np.maximum(falls / 2, max(shared, 0))
        prior = _PRIOR_NIGHTS * self._table.expected_noise**2
        pooled = np.sqrt((nights * own**2 + prior) / (nights + _PRIOR_NIGHTS))
        noise: Floats = np.max([own, pooled, self._table.least_noise], axis=0)
        return noise

    def _test_together(self, deviations: Floats) -> None:
        """The median case shows what a night did to all, and a group's what it did to the group."""
        groups = list(groups_of(self._table.names).values())
        medians = np.array([_median_of(deviations[members]) for members in groups])
        least_noise = self._table.least_noise

        contrasts = right_aligned(deviations - medians[0])[0]
        found, window = lasting_steps(contrasts, np.maximum(noise_of(contrasts), least_noise))
        for at in np.flatnonzero(found).tolist():
            self._add([at], window.nights[at], _OWN_SHARE_OF_A_CONTRAST * window.rise[at])

        medians = right_aligned(medians)[0]
        known = count_of(medians) - 1
        noise = np.maximum(noise_of(medians), [least_noise[members].max() for members in groups])
        remeasured = [
            2 * self._table.remeasured[members].sum() > len(members) for members in groups
        ]
        steps = find_steps(medians, noise, known, np.array(remeasured))
        for at in np.flatnonzero(steps.nights_since_fall).tolist():
            # The group has recovered. Alone, a noisy case would need more nights to show it.
            is_stale = (self._nights > steps.nights_since_fall[at]) & (self.change < self.limit)
            self.slower[groups[at]] &= ~is_stale[groups[at]]
        for at in np.flatnonzero((steps.suspect | steps.slower) & (known >= MIN_NIGHTS)).tolist():
            self.suspect[groups[at]] |= self.change[groups[at]] > MIN_CHANGE
            if steps.slower[at]:
                least = _OWN_SHARE_OF_A_GROUP * steps.best.rise[at]
                self._add(groups[at], steps.best.nights[at], least)

    def _add(self, members: Sequence[int], nights: int, least: float) -> None:
        """Those are slower too whose own times rose by `least` over their last `nights`."""
        rise = quantile_of(self._times[:, -nights:]) - self.baseline
        added = np.isin(np.arange(len(rise)), members) & ~self.slower
        added &= rise > max(MIN_CHANGE, least)
        self.slower[added], self._rise[added], self._nights[added] = True, rise[added], nights


def _median_of(deviations: Floats) -> Floats:
    """By night; NaN for one that had too few of the cases."""
    return np.where(count_of(deviations.T) >= SMALLEST_GROUP, quantile_of(deviations.T), np.nan)
