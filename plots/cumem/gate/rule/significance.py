"""Which of many tests are significant: Benjamini and Hochberg's method, with a binomial bound."""

import numpy as np
from scipy.special import bdtrc

from cumem.gate.arrays import Flags, Floats


def significant(p_value: Floats, *, false_share: float, false_alarm_rate: float = 1) -> Flags:
    """The largest group of low p-values that meets both bounds. NaN is a case that was not tested.

    The expected share of false positives in the group is at most `false_share`, and noise alone
    gives that many p-values that low at most `false_alarm_rate` of the time. So when many cases
    are slow, each needs less evidence.
    """
    ordered = np.sort(p_value[~np.isnan(p_value)])
    tests = len(ordered)
    (ranks,) = np.nonzero(ordered * tests <= false_share * np.arange(1, tests + 1))
    passing = ranks[bdtrc(ranks, tests, ordered[ranks]) <= false_alarm_rate]
    found: Flags = p_value <= ordered[passing].max(initial=0)
    return found
