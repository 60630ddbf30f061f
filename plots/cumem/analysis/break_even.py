"""How many batches it takes for a costly set-up to pay off."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cumem.analysis.choices import ChoiceMap
from cumem.analysis.points import grouped
from cumem.analysis.ranges import beats
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import PLAIN_COPY, Words, capitalised
from cumem.text.units import counted, listed, size_label

_MOST_RIVALS = 5


@dataclass(frozen=True)
class BreakEven:
    base: str
    ratios: Mapping[str, Mapping[int, Mapping[int, float]]]
    """Time over the base's, by rival, size and batches. The map's first choice comes first."""
    wins: Collection[tuple[str, int, int]]
    """The rivals, sizes and batches at which the base is beaten beyond a tie."""

    def conclusion(self, words: Words) -> Conclusion:
        rival, by_size = next(iter(self.ratios.items()))
        firsts = {
            size: next((batches for batches in own if (rival, size, batches) in self.wins), None)
            for size, own in reversed(list(by_size.items()))
        }
        most = max(batches for own in by_size.values() for batches in own)
        clauses = [
            f"{_when(batches, most)} at {listed([size_label(size) for size in sorted(sizes)], 8)}"
            for batches, sizes in grouped(firsts, firsts.__getitem__).items()
        ]
        headline = f"{words.said(rival)} clearly beats {words.said(self.base)} {clauses[0]}"
        rest = f"It does so {'; '.join(clauses[1:])}." if clauses[1:] else ""
        return Conclusion(capitalised(headline), rest)


def break_even(sweep: ChoiceMap, choices: ChoiceMap) -> BreakEven | None:
    """The curves of the map's choices, then of each other route's best."""
    once, often = (sweep.contests[sweep.sizes[-1], sweep.batches[end]] for end in (0, -1))
    base = PLAIN_COPY if PLAIN_COPY in once.options else once.best.strategy
    rivals = [name for name in dict.fromkeys(r.strategy for r in choices.rules) if name != base]
    for name in often.options:
        if name != base and _route(name) not in map(_route, rivals):
            rivals.append(name)
    ratios: dict[str, dict[int, dict[int, float]]] = {}
    wins = set()
    for rival in rivals[:_MOST_RIVALS]:
        for (size, batches), contest in sorted(sweep.contests.items()):
            if contest.options.keys() >= {rival, base}:
                own, plain = contest.options[rival].time, contest.options[base].time
                ratios.setdefault(rival, {}).setdefault(size, {})[batches] = own.value / plain.value
                if beats(own, plain):
                    wins.add((rival, size, batches))
    return BreakEven(base, ratios, wins) if ratios else None


def _route(strategy: str) -> str:
    return strategy.partition("/")[2]


def _when(batches: int | None, most: int) -> str:
    if batches is None:
        return f"at no point up to {most:,} batches"
    return (
        "from the first batch" if batches == 1 else f"within {counted(batches, 'batch', 'batches')}"
    )
