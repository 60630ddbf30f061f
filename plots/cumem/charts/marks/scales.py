"""What an axis measures, and its ticks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from cumem.text import units

_WIDEST_LINEAR_RATIO = 40
_MIB = 2**20


@dataclass(frozen=True)
class Scale:
    label: str
    tick: Callable[[float], str]
    log: bool = False
    unit: float = 1
    """Linear ticks fall on round multiples of this."""

    def share(self, value: float, low: float, high: float) -> float:
        """How far along an axis from `low` to `high` the value lies."""
        if self.log:
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)

    def ticks(self, low: float, high: float, most: int) -> list[float]:
        if not self.log:
            locator = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10])
            values = [float(v) * self.unit for v in locator.tick_values(0, high / self.unit)]
            return [value for value in values if value <= high]
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for steps in ((1, 2, 5), (1,)):
            values = [step * 10.0**decade for decade in decades for step in steps]
            values = [value for value in values if low <= value <= high]
            if len(values) <= most:
                return values
        return values[:: math.ceil(len(values) / most)]


def rate_scale(label: str = "GB/s (higher is better)") -> Scale:
    return Scale(label, lambda value: f"{value / units.GIGA:,g}")


def bytes_scale() -> Scale:
    return Scale("MiB (lower is better)", lambda value: f"{value / _MIB:,g}", unit=_MIB)


def time_scale(label: str, seconds: Sequence[float] = (), *, log: bool = False) -> Scale:
    """Logarithmic when asked, or when the shortest of `seconds` would vanish on a linear axis."""
    log = log or (bool(seconds) and max(seconds) > _WIDEST_LINEAR_RATIO * min(seconds))
    hint = "log scale, lower is better" if log else "lower is better"
    return Scale(f"{label} ({hint})", units.round_duration, log)
