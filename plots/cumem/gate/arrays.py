"""The gate works on all cases at once. A table has a row for each case, and NaN for no value."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def right_aligned(table: Floats) -> tuple[Floats, Indices]:
    """Each row with its NaNs moved to the front, and the column that each value came from."""
    columns = np.argsort(~np.isnan(table), axis=1, kind="stable")
    return np.take_along_axis(table, columns, axis=1), columns


def count_of(table: Floats) -> Indices:
    counts: Indices = np.count_nonzero(~np.isnan(table), axis=1)
    return counts


def quantile_of(table: Floats, share: float = 0.5) -> Floats:
    """Of each row, without its NaNs. np.nanquantile works a row at a time, which is too slow."""
    ordered, rows = np.sort(table), np.arange(len(table))
    rank = share * np.maximum(count_of(table) - 1, 0)
    below, above = (ordered[rows, end(rank).astype(np.intp)] for end in (np.floor, np.ceil))
    middle: Floats = (below + above) / 2
    return middle
