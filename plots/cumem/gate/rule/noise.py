"""A case's noise from few nights: its own figure, shrunk toward what all cases show."""

import numpy as np

from cumem.gate.arrays import Floats
from cumem.gate.rule.limits import MANY_CASES

_MIN_DEVIATION = 0.001


def night_deviation(own: Floats, nights: Floats, expected: Floats) -> Floats:
    """An empirical Bayes estimate, taken one standard error high.

    `own` is the deviation of a case's `nights`, and `expected` is what its launches predict. Either
    may be NaN. The more alike the cases' ratios of the two are, the more they share.
    """
    scale = np.where(np.isnan(expected), 1, np.maximum(expected, _MIN_DEVIATION))
    ratio = np.log(np.maximum(own, _MIN_DEVIATION) / scale)
    doubt = 0.6 / np.maximum(nights - 1.5, 0.5)  # the variance of a deviation's logarithm
    ratio += doubt  # which is low by about as much
    estimate = ratio + np.sqrt(doubt)
    for alike in (np.isnan(expected), ~np.isnan(expected)):
        known = alike & ~np.isnan(ratio)
        if known.sum() >= MANY_CASES:
            typical = ratio[known].mean()
            between = max(ratio[known].var() - doubt[known].mean(), 0)
            weight = between / (between + doubt)
            shrunk = typical + weight * (ratio - typical + 2 * np.sqrt(weight * doubt))
            # A case that is plainly noisier than the rest keeps its own figure.
            estimate = np.where(alike, np.maximum(shrunk, ratio - 2 * np.sqrt(doubt)), estimate)
    deviation: Floats = np.fmax(scale * np.exp(estimate), expected)
    return np.fmax(deviation, _MIN_DEVIATION)
