"""A case's first nights, when its noise is unknown and only a gross change counts."""

from math import log

import numpy as np

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.limits import CLEAR_ERRORS, GROSS_CHANGE, MANY_CASES, SEVERAL_CASES

_NOISE_MARGIN = 9
_DOUBLING = log(2)
_OUTLIER_DEVIATIONS = 50
_OUTLIER_AMONG_CASES = 100


def early_min_change(changes: Floats) -> float:
    """From a gross change up to a doubling, by the noise that the fastest tenth of cases show."""
    if len(changes) < MANY_CASES:
        return GROSS_CHANGE
    fastest, typical = np.quantile(changes, [0.1, 0.5], method="higher")
    return float(np.clip(_NOISE_MARGIN * (min(typical, 0) - fastest), GROSS_CHANGE, _DOUBLING))


def outlier_first_nights(only_evidence: Flags, rises: Floats, expected: Floats) -> Flags:
    """The alarms that rest on a case's first night alone, where that night was an outlier.

    It was one if the nights since then, `rises`, vary enough to explain it. Among a hundred cases
    or more, one or two noisy ones may also have begun far out in the tail.
    """
    rise = rises.mean(axis=0)
    is_lone = bool(only_evidence.sum() < SEVERAL_CASES) and len(rise) >= _OUTLIER_AMONG_CASES
    is_far_tail = is_lone & (rise < np.minimum(_OUTLIER_DEVIATIONS * expected, _DOUBLING))
    explained: Flags = (rise < CLEAR_ERRORS * rises.std(axis=0)) | is_far_tail
    return only_evidence & explained
