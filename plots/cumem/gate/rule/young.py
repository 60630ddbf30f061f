"""A case's first nights, when its noise is unknown and only a gross change counts."""

from math import log

import numpy as np

from cumem.gate.arrays import Flags, Floats
from cumem.gate.rule.limits import FAR_ERRORS, GROSS, MANY_CASES, SEVERAL_CASES

_LUCK_MARGIN = 9
_DOUBLING = log(2)
_FREAK_DEVIATIONS = 50
_FREAK_AMONG_CASES = 100


def young_floor(changes: Floats) -> float:
    """From gross up to a doubling: how much faster the luckiest tenth are hints at the noise."""
    if len(changes) < MANY_CASES:
        return GROSS
    lucky, typical = np.quantile(changes, [0.1, 0.5], method="higher")
    return float(np.clip(_LUCK_MARGIN * (min(typical, 0) - lucky), GROSS, _DOUBLING))


def freak_first_nights(only_witness: Flags, rises: Floats, expected: Floats) -> Flags:
    """Which of the alarms that only a case's first night supports can be put down to that night.

    The nights since then, `rises`, may scatter enough to explain it. And among hundreds of cases
    whose launches are noisy, one or two may have begun far out in the tail.
    """
    rise = rises.mean(axis=0)
    is_lone = bool(only_witness.sum() < SEVERAL_CASES) and len(rise) >= _FREAK_AMONG_CASES
    is_far_tail = is_lone & (rise < np.minimum(_FREAK_DEVIATIONS * expected, _DOUBLING))
    explained: Flags = (rise < FAR_ERRORS * rises.std(axis=0)) | is_far_tail
    return only_witness & explained
