"""How many batches it takes for a costly set-up to pay off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cumem.advice.advisor import Advice
from cumem.advice.grid import AdviceGrid
from cumem.advice.names import PLAIN_STRATEGY

_BATCHES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000)
_MOST_RIVALS = 5
_Sweep = Mapping[int, Advice]


@dataclass(frozen=True)
class BreakEven:
    base: str
    rivals: Sequence[str]
    """Clear winners, then the best of each other route."""
    ratios: Mapping[int, Mapping[str, Mapping[int, float]]]
    """Time over the base's, by size, rival and batches. Nothing in it is empty."""


def break_even(grid: AdviceGrid) -> BreakEven | None:
    sweeps = {size: {n: grid.advise(size, n) for n in _BATCHES} for size in grid.sizes}
    if not sweeps:
        return None
    ranking = sweeps[grid.sizes[-1]][1].ranking
    has_plain = any(prediction.strategy == PLAIN_STRATEGY for prediction in ranking)
    base = PLAIN_STRATEGY if has_plain else min(ranking, key=lambda p: p.fixed_seconds).strategy
    rivals = _rivals(list(sweeps.values()), base)
    ratios = {size: own for size, sweep in sweeps.items() if (own := _ratios(sweep, rivals, base))}
    return BreakEven(base, rivals, ratios) if ratios else None


def route_of(strategy: str) -> str:
    return strategy.partition("/")[2]


def _rivals(sweeps: Sequence[_Sweep], base: str) -> list[str]:
    winners = [each.strategy for sweep in sweeps for each in sweep[1].winners if not each.tied]
    chosen = [strategy for strategy in dict.fromkeys(winners) if strategy != base]
    for strategy in (prediction.strategy for prediction in sweeps[-1][_BATCHES[-1]].ranking):
        if strategy != base and route_of(strategy) not in map(route_of, chosen):
            chosen.append(strategy)
    return chosen[:_MOST_RIVALS]


def _ratios(sweep: _Sweep, rivals: Sequence[str], base: str) -> dict[str, dict[int, float]]:
    ratios: dict[str, dict[int, float]] = {}
    for batches, advice in sweep.items():
        seconds = {prediction.strategy: prediction.seconds for prediction in advice.ranking}
        for rival in rivals:
            if seconds.get(rival) and seconds.get(base):
                ratios.setdefault(rival, {})[batches] = seconds[rival] / seconds[base]
    return ratios
