"""Cuts series of nights into levels, by binary segmentation (Scott and Knott, 1974).

Every table here is right-aligned: a row's nights are its last columns.
"""

from typing import NamedTuple

import numpy as np

from cumem.gate.arrays import Flags, Floats, Indices, count_of
from cumem.gate.rule.limits import RECENT_NIGHTS

_SPLIT_ERRORS = 6
_LASTING_NIGHTS = (3, 10)
_WINSORISED = (4, 6)
"""A tenth of the differences, within these limits."""
_MEDIANS_IN_3_DEVIATIONS = 4.4


def noise_of(times: Floats) -> Floats:
    """A night's standard deviation, from the differences of nights one and two apart.

    A step makes three of those large and a spike four, so the largest few are winsorised.
    Tonight is left out, or a rise would hide itself.
    """
    recent = times[:, -RECENT_NIGHTS - 1 : -1]
    gaps = np.sort(np.abs(np.hstack([recent[:, lag:] - recent[:, :-lag] for lag in (1, 2)])))
    count, rows = count_of(gaps), np.arange(len(gaps))
    kept = count - np.clip(count // 10, *_WINSORISED)
    last = np.maximum(kept - 1, 0).astype(np.intp)
    most = np.maximum(gaps[rows, last], _MEDIANS_IN_3_DEVIATIONS * gaps[rows, (last + 1) // 2])
    squares = np.nansum(np.minimum(gaps, most[:, None]) ** 2, axis=1)
    return np.where(kept > 0, np.sqrt(squares / np.maximum(2 * count, 1)), 0)


class Span(NamedTuple):
    """A run of nights in each row, as positions in the flattened table."""

    start: Indices
    end: Indices


class Levels:
    def __init__(self, times: Floats, noise: Floats) -> None:
        self._width = width = times.shape[1]
        self._sums = np.concatenate([[0], np.nan_to_num(_without_spikes(times)).cumsum()])
        ends = width * np.arange(1, len(times) + 1)
        firsts = ends - count_of(times)
        self._starts = starts = self._split(Span(firsts, ends), noise)
        rows = starts // width
        self._spans = spans = Span(starts, np.minimum(np.append(starts[1:], ends[-1]), ends[rows]))

        nights_before = starts - firsts[rows]
        is_lasting = spans.end - starts >= np.clip(nights_before, *_LASTING_NIGHTS)
        candidates = np.where(is_lasting | (nights_before == 0), self.mean(spans), np.inf)
        lowest = np.lexsort((candidates, rows))[np.searchsorted(starts, firsts)]
        self.baseline = Span(starts[lowest], spans.end[lowest])
        """Each row's fastest level, among its first and those that have lasted."""
        self.present = Span(starts[np.searchsorted(starts, ends) - 1], ends)

    def mean(self, span: Span) -> Floats:
        """NaN for an empty span."""
        nights = np.where(span.end > span.start, span.end - span.start, np.nan)
        mean: Floats = (self._sums[np.maximum(span.end, 0)] - self._sums[span.start]) / nights
        return mean

    def latest(self, nights: int) -> tuple[Floats, Flags]:
        """For each of the last nights, its level, and whether that was too brief to be one."""
        positions = self.present.end[:, None] + np.arange(-min(nights, self._width), 0)
        level = np.searchsorted(self._starts, positions, side="right") - 1
        is_own = self._starts[level] // self._width == np.arange(len(level))[:, None]
        is_brief = self._spans.end - self._starts < min(_LASTING_NIGHTS)
        return np.where(is_own, self.mean(self._spans)[level], np.nan), is_brief[level]

    def _split(self, spans: Span, noise: Floats) -> Indices:
        """The start of every level. A span is cut where the means on both sides differ the most."""
        starts, sums = [spans.start], self._sums
        while len(spans.start):
            lengths = spans.end - spans.start
            offsets = np.cumsum(lengths) - lengths
            start, length = np.repeat(spans.start, lengths), np.repeat(lengths, lengths)
            left = np.arange(len(start)) - np.repeat(offsets, lengths)
            excess = sums[start + left] - sums[start] - left * np.repeat(self.mean(spans), lengths)
            cusum = excess**2 * length / np.maximum(left * (length - left), 1)
            peak = np.maximum.reduceat(cusum, offsets)
            at_peak = np.where(cusum == np.repeat(peak, lengths), start + left, 0)
            is_cut = peak > (_SPLIT_ERRORS * noise[spans.start // self._width]) ** 2
            starts.append(cuts := np.maximum.reduceat(at_peak, offsets)[is_cut])
            spans = Span(np.append(spans.start[is_cut], cuts), np.append(cuts, spans.end[is_cut]))
        return np.sort(np.concatenate(starts))


def _without_spikes(times: Floats) -> Floats:
    """A running median of three. A row's first and last night stay as they are."""
    before, middle, after = times[:, :-2], times[:, 1:-1], times[:, 2:]
    median = np.clip(middle, np.minimum(before, after), np.maximum(before, after))
    smoothed = times.copy()
    np.copyto(smoothed[:, 1:-1], median, where=~np.isnan(median))
    return smoothed
