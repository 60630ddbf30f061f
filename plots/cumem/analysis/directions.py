"""How a duplex transfer shares the PCIe link between its directions."""

from collections.abc import Sequence

from cumem.analysis.points import Point, is_rate
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Words
from cumem.text.units import counted, rate

DIRECTIONS = {
    "to_device_bytes_per_second": "to the device",
    "to_host_bytes_per_second": "to the host",
}
_EVEN = 0.8


def rates_each_way(point: Point) -> dict[str, float]:
    """Both, or none."""
    rates = {way: point.case.counters.get(counter, 0) for counter, way in DIRECTIONS.items()}
    return rates if all(map(is_rate, rates.values())) else {}


def balance(words: Words, points: Sequence[Point]) -> Conclusion:
    """`points` have both rates."""
    if not (uneven := [point for point in points if _evenness(point) < _EVEN]):
        gap = 1 - min(map(_evenness, points))
        return Conclusion(f"Neither direction starves: they are at most {gap:.0%} apart")
    worst = min(uneven, key=_evenness)
    slow, fast = sorted(rates_each_way(worst).items(), key=lambda each: each[1])
    return Conclusion(
        f"One direction lags by over {1 - _EVEN:.0%} in {len(uneven)} of"
        f" {counted(len(points), 'strategy', 'strategies')}",
        f"At worst, {words.said(worst.series)} moves {rate(slow[1])} {slow[0]} and"
        f" {rate(fast[1])} {fast[0]}.",
    )


def _evenness(point: Point) -> float:
    rates = rates_each_way(point).values()
    return min(rates) / max(rates)
