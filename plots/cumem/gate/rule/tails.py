"""The rule for `p99_seconds`, which can grow a hundredfold while a case's time stays put."""

from dataclasses import replace

import numpy as np

from cumem.gate.arrays import Floats, Indices, count_of, quantile_of, right_aligned
from cumem.gate.rule.limits import MIN_NIGHTS
from cumem.gate.verdicts import CaseVerdict, Verdict
from cumem.text.units import duration

TAIL_FACTOR = 5
TAIL_NIGHTS = 3
_BASELINE_NIGHTS = 30


def with_tail(case: CaseVerdict, before: float, after: float) -> CaseVerdict:
    """The change and the times become those of the tail."""
    change, detail = after / before - 1, f"in its tail: p99 {duration(before)} -> {duration(after)}"
    return replace(case, verdict=Verdict.SLOWER, change=change, after_seconds=after, detail=detail)


def deciding_nights(times: Floats) -> Indices:
    """Those that are among some case's first nights or its last few."""
    is_timed = ~np.isnan(times)
    rank = np.cumsum(is_timed, axis=1)
    decides = (rank <= _BASELINE_NIGHTS) | (rank > rank[:, -1:] - TAIL_NIGHTS)
    return np.flatnonzero((is_timed & decides).any(axis=0))


def grown_tails(tails: Floats) -> dict[int, tuple[float, int]]:
    """For each row whose tail has grown: what it was, and the night on which that ended."""
    aligned, nights = right_aligned(tails)
    least = aligned[:, -TAIL_NIGHTS:].min(axis=1)
    is_high = aligned > least[:, None] / np.sqrt(TAIL_FACTOR)
    streak = np.logical_and.accumulate(is_high[:, ::-1], axis=1)[:, ::-1]
    is_early = np.cumsum(~np.isnan(aligned), axis=1) <= _BASELINE_NIGHTS
    before = np.where(is_early & ~streak, aligned, np.nan)
    usual = quantile_of(before, 0.75)
    grown = (least > TAIL_FACTOR * usual) & (count_of(before) >= MIN_NIGHTS)
    rows = np.flatnonzero(grown & ~np.isnan(tails[:, -1])).tolist()
    return {row: (usual[row], nights[row, streak[row].argmax()]) for row in rows}
