"""The advisor's choices at a run's largest and smallest size, in a few sentences."""

from collections.abc import Iterator

from cumem import units
from cumem.advice.advisor import Advice
from cumem.advice.grid import AdviceGrid
from cumem.advice.names import PLAIN_STRATEGY
from cumem.analysis.findings import with_ties
from cumem.analysis.statement import Statement

_MANY_BATCHES = 1000


def predicted_findings(grid: AdviceGrid) -> Iterator[Statement]:
    for size in dict.fromkeys(grid.sizes[-1:] + grid.sizes[:1]):
        once, often = grid.advise(size, 1), grid.advise(size, _MANY_BATCHES)
        roughly = " roughly" * once.workload.is_small
        text = f"Predicted{roughly} for one batch: {_choice(once)}."
        if change := next((winner for winner in once.winners[1:] if not winner.tied), None):
            text += f" From {change.from_batches:,} batches {change.strategy} overtakes it."
        else:
            text += f" For {_MANY_BATCHES:,} batches: {_choice(often)}."
        if unranked := sum(bool(left.lacking) for left in once.left_out):
            text += f" The run lacks cases to rank {unranked} more."
        yield Statement(f"Arrays of {units.size_label(size)}", text)


def _choice(advice: Advice) -> str:
    best, *rest = advice.ranking
    text = with_ties(best.strategy, [prediction.strategy for prediction in advice.tied[1:]])
    text += f", {units.duration(best.seconds)}" + " (extrapolated)" * best.extrapolated
    if plain := next((p for p in rest if p.strategy == PLAIN_STRATEGY and not p.tied), None):
        text += f" against {units.duration(plain.seconds)} for {PLAIN_STRATEGY}"
    return text
