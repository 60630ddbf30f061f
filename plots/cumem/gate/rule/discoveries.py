"""Which of many tests count: the step-up method of Benjamini and Hochberg, with one more bar."""

import numpy as np
from scipy.special import bdtrc

from cumem.gate.arrays import Flags, Floats


def discoveries(chance: Floats, *, false_alarm_rate: float, false_share: float) -> Flags:
    """The largest group of low p-values that passes both bars. NaN is a case that was not tested.

    Noise must give so many so low at most `false_alarm_rate` of the time, and must be expected to
    account for at most `false_share` of them. So many slow cases need less proof each than one.
    """
    ordered = np.sort(chance[~np.isnan(chance)])
    tests = len(ordered)
    (ranks,) = np.nonzero(ordered * tests <= false_share * np.arange(1, tests + 1))
    passing = ranks[bdtrc(ranks, tests, ordered[ranks]) <= false_alarm_rate]
    found: Flags = chance <= ordered[passing].max(initial=0)
    return found
