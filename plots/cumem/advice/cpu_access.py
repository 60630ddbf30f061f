"""Keeps the scatter of the CPU rows from choosing the winner.

Most kinds are the same RAM to the CPU, yet their rows differ by where the pages fell and by what
else used the core. Multiplied by the batches, that scatter would outweigh real differences.
"""

from collections.abc import Mapping
from math import copysign
from statistics import NormalDist, median

from cumem.advice.estimate import Estimate

_FEWEST_KINDS = 5
_OUTLIER_IN_MEDIAN_DEVIATIONS = 3 / NormalDist().inv_cdf(0.75)

Points = dict[int, Estimate]


def times_by_size(kinds: Mapping[str, Points]) -> dict[int, list[float]]:
    times: dict[int, list[float]] = {}
    for points in kinds.values():
        for size, time in points.items():
            times.setdefault(size, []).append(time.value)
    return times


def even_out(kinds: Mapping[str, Points]) -> dict[str, Points]:
    """A kind keeps its own time only where it stands out from the others, and not by chance."""
    bands: dict[int, tuple[float, float]] = {}
    for size, times in times_by_size(kinds).items():
        if len(times) >= _FEWEST_KINDS:
            usual = median(times)
            scatter = median(abs(time - usual) for time in times)
            bands[size] = usual, _OUTLIER_IN_MEDIAN_DEVIATIONS * scatter
    return {kind: _evened(points, bands) for kind, points in kinds.items()}


def _evened(points: Points, bands: Mapping[int, tuple[float, float]]) -> Points:
    sizes = sorted(size for size in points if size in bands)
    sides = [_side(points[size].value, *bands[size]) for size in sizes]
    evened = dict(points)
    for index, (size, side) in enumerate(zip(sizes, sides, strict=True)):
        # What is true of a kind shows at the next size too. A busy neighbour on the host does not.
        neighbours = sides[max(0, index - 1) : index] + sides[index + 1 : index + 2]
        if not side or (neighbours and side not in neighbours):
            # No range: an error that all strategies share cannot reorder them.
            evened[size] = Estimate(bands[size][0])
    return evened


def _side(time: float, usual: float, reach: float) -> float:
    return copysign(1, time - usual) if abs(time - usual) > reach else 0
