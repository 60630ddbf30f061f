"""A night's times, reduced to the few numbers for each case that the rule needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import log, nan, sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from cumem.analysis.intervals import Basis, basis_of, interval_of, is_time
from cumem.gate.arrays import Floats
from cumem.model import Case

# The variance of about five normal samples without their largest, over that of all of them.
_TRIMMED_VARIANCE_SHARE = 2 / 3
# A row's interval spans 90% of the difference between two runs.
_INTERVAL_IN_SPREADS = 2 * 1.645 * sqrt(2)
# Runs share their night's state, which is taken to spread half as much as they do.
_NIGHT_OFFSET_SHARE = 0.25


class Timing(NamedTuple):
    seconds: float
    fastest_seconds: float
    launches: int
    spread: float
    spread_degrees: int
    tail_seconds: float = nan


@dataclass(frozen=True)
class Timings:
    """One column for each field of `Timing`."""

    seconds: Floats
    fastest_seconds: Floats
    """The median of the fastest run."""
    launches: Floats
    """How many runs there were. The fields' names are keys of the stored summaries."""
    spread: Floats
    """The standard deviation of log time: between runs, or repetitions if there is one."""
    spread_degrees: Floats
    """The degrees of freedom of `spread`; 0 when it is unknown."""
    tail_seconds: Floats
    """The lowest `p99_seconds` of the runs; NaN when none has one."""

    @classmethod
    def of(cls, rows: Mapping[str, Timing]) -> "Timings":
        table = np.array(list(rows.values()), dtype=float).reshape(-1, len(Timing._fields))
        return cls(*table.T)

    def rows(self) -> list[Timing]:
        return [Timing(*row) for row in zip(*self.columns().values(), strict=True)]

    def columns(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def variance_share(runs: Floats) -> Floats:
    """The variance of a night's median, as a share of that of one run."""
    return _NIGHT_OFFSET_SHARE + np.where(runs > 2, 1.44, 1) / runs


def timing_of(runs: Sequence[Case]) -> Timing:
    """One case, from each run's result. Runs that happen to agree do not narrow an interval."""
    timing = reduce_runs([case.times for case in runs])
    if len(runs) == 1 and (only := runs[0]).deviation:
        spread = only.deviation / timing.seconds
        timing = timing._replace(spread=spread, spread_degrees=only.repetitions - 1)
    if intervals := [interval_of(case) for case in runs if basis_of(case) is Basis.ROUNDS]:
        claimed = median(log(each.high / each.low) for each in intervals) / _INTERVAL_IN_SPREADS
        timing = timing._replace(
            spread=max(timing.spread, claimed),
            spread_degrees=timing.spread_degrees + len(intervals),
        )
    tails = filter(is_time, (case.counters.get("p99_seconds", 0) for case in runs))
    return timing._replace(tail_seconds=min(tails, default=nan))


def reduce_runs(runs: Sequence[Sequence[float]]) -> Timing:
    """One case, from the positive times of each run's repetitions."""
    medians = [median(times) for times in runs]
    logs = sorted(map(log, medians if len(runs) > 1 else runs[0]))
    share = 1.0
    if len(logs) >= 4:  # one disturbed run must not pass for the case's usual spread
        logs, share = logs[:-1], _TRIMMED_VARIANCE_SHARE
    mean, degrees = fmean(logs), len(logs) - 1
    variance = sum((value - mean) ** 2 for value in logs) / max(degrees, 1) / share
    seconds = median(time for times in runs for time in times)
    return Timing(seconds, min(medians), len(runs), sqrt(variance), degrees)
