"""A case's noise from few nights: its own deviation, pooled with those of the other cases."""

import numpy as np

from cumem.gate.arrays import Floats
from cumem.gate.rule.limits import MANY_CASES

_MIN_DEVIATION = 0.001


def night_deviation(own: Floats, nights: Floats, expected: Floats) -> Floats:
    """An empirical Bayes estimate, taken one standard error high.

    `own` is the deviation of a case's `nights`, and `expected` is what its runs predict. Either
    may be NaN. The less the ratio of the two varies between cases, the more weight its mean gets.
    """
    scale = np.where(np.isnan(expected), 1, np.maximum(expected, _MIN_DEVIATION))
    ratio = np.log(np.maximum(own, _MIN_DEVIATION) / scale)
    variance = 0.6 / np.maximum(nights - 1.5, 0.5)  # the variance of a deviation's logarithm
    ratio += variance  # that logarithm is biased low by about its variance
    estimate = ratio + np.sqrt(variance)
    for group in (np.isnan(expected), ~np.isnan(expected)):
        known = group & ~np.isnan(ratio)
        if known.sum() >= MANY_CASES:
            typical = ratio[known].mean()
            between = max(ratio[known].var() - variance[known].mean(), 0)
            weight = between / (between + variance)
            shrunk = typical + weight * (ratio - typical + 2 * np.sqrt(weight * variance))
            # A case that is plainly noisier than the rest keeps its own figure.
            estimate = np.where(group, np.maximum(shrunk, ratio - 2 * np.sqrt(variance)), estimate)
    deviation: Floats = np.fmax(scale * np.exp(estimate), expected)
    return np.fmax(deviation, _MIN_DEVIATION)
