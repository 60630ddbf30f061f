"""The sizes of change that `track`, `compare` and the trend page share."""

from math import log

import numpy as np

from cumem.gate.arrays import Floats

MIN_CHANGE = log(1.04)
"""No smaller change is a regression."""
GROSS_CHANGE = log(1.30)
"""A change this large counts even when little is known of the noise."""
OUTLIER_ERRORS = 3.0
"""Past this many standard errors a night is an outlier, and is not called `same`."""
CLEAR_ERRORS = 5.0
"""Past this many standard errors, the usual noise does not explain a change."""
MAX_ERROR = GROSS_CHANGE / CLEAR_ERRORS
"""A standard error that could hide a gross change."""
SEVERAL_CASES = 3
"""This many cases do not share a rare event by chance."""
MANY_CASES = 10
"""The fewest cases from which a statistic over all cases is taken."""


def noise_limit(error: Floats, min_change: Floats | float) -> Floats:
    return np.fmax(min_change, CLEAR_ERRORS * error)
