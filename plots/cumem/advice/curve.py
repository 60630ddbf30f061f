"""A cost at any size, from the sizes at which it was measured."""

from bisect import bisect_left
from collections.abc import Mapping

from cumem.advice.estimate import Estimate


class Curve:
    """Straight lines between the points, because a cost is a fixed part plus a part per byte."""

    def __init__(self, points: Mapping[int, Estimate]) -> None:
        self.points = points
        self.sizes = sorted(points)

    def covers(self, size: float) -> bool:
        return self.sizes[0] <= size <= self.sizes[-1]

    def at(self, size: float) -> Estimate:
        if not self.covers(size):
            return self._beyond(size)
        index = bisect_left(self.sizes, size)
        above = self.sizes[index]
        if above == size:
            return self.points[above]
        below = self.sizes[index - 1]
        share = (size - below) / (above - below)
        low, high = self.points[below], self.points[above]
        return Estimate(
            low.value + share * (high.value - low.value),
            low.below + share * (high.below - low.below),
            low.above + share * (high.above - low.above),
        )

    def _beyond(self, size: float) -> Estimate:
        end, *others = self.sizes if size < self.sizes[0] else reversed(self.sizes)
        last = self.points[end]
        # The slope between two close sizes is mostly noise.
        far = next((other for other in others if not end / 2 < other < end * 2), None)
        if far is None or last.value <= 0:
            return last * (size / end)
        slope = max(0.0, (last.value - self.points[far].value) / (end - far))
        scale = 1 + slope * (size - end) / last.value
        return last * (scale if size > end else max(scale, size / end))
