"""The sizes of change that `track`, `compare` and the trend page share."""

from math import log

import numpy as np

from cumem.gate.arrays import Floats

FLOOR = log(1.04)
"""No smaller change is a regression."""
GROSS = log(1.30)
"""It counts even when little is known of the noise."""
ODD_ERRORS = 3.0
"""Past this many standard errors a change is too odd to call `same`."""
FAR_ERRORS = 5.0
"""Past this many, ordinary noise does not explain it."""
TOO_NOISY = GROSS / FAR_ERRORS
"""A standard error that could hide a gross change."""
SEVERAL_CASES = 3
"""So many do not go wrong in the same rare way by chance."""
MANY_CASES = 10
"""Fewer say nothing of the cases as a whole."""


def far_limit(error: Floats, floor: Floats | float) -> Floats:
    return np.fmax(floor, FAR_ERRORS * error)
