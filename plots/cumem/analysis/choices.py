"""From predicted times by size and batches to the few choices that cover them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from cumem.analysis.ranges import Range, beats, is_unbeaten
from cumem.analysis.words import PLAIN_COPY

Spot = tuple[int, int]
"""A size and a number of batches."""


@dataclass(frozen=True)
class Option:
    strategy: str
    time: Range
    extrapolated: bool = False
    pinned_bytes: int | None = None
    free_stalls: bool | None = None
    busy_cpus: int = 0
    """Zero unless it takes more than the caller's."""


@dataclass(frozen=True)
class Contest:
    options: Mapping[str, Option]
    """By strategy, fastest first. Never empty."""

    @property
    def best(self) -> Option:
        return next(iter(self.options.values()))

    @cached_property
    def leaders(self) -> set[str]:
        times = [each.time for each in self.options.values()]
        return {name for name, each in self.options.items() if is_unbeaten(each.time, times)}

    @cached_property
    def worth_choosing(self) -> set[str]:
        """Nothing is worth a change unless it clearly beats the plain copy."""
        if not (plain := self.options.get(PLAIN_COPY)):
            return self.leaders
        if PLAIN_COPY in self.leaders:
            return {PLAIN_COPY}
        return {name for name in self.leaders if beats(self.options[name].time, plain.time)}

    def gain(self, strategy: str) -> float | None:
        """Its speed over the plain copy's."""
        plain = self.options.get(PLAIN_COPY)
        return plain.time.value / self.options[strategy].time.value if plain else None


@dataclass(frozen=True)
class Rule:
    """At these sizes and numbers of batches, nothing is clearly faster than `strategy`."""

    strategy: str
    sizes: Sequence[int]
    batches: Sequence[int]

    @property
    def spots(self) -> set[Spot]:
        return set(product(self.sizes, self.batches))


@dataclass(frozen=True)
class ChoiceMap:
    contests: Mapping[Spot, Contest]
    passes: int = 1
    starts_pageable: bool = False
    """The data is in ordinary memory already."""
    notes: Sequence[str] = ()

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({size for size, _ in self.contests})

    @cached_property
    def batches(self) -> list[int]:
        return sorted({batches for _, batches in self.contests})

    @cached_property
    def rules(self) -> list[Rule]:
        """One for each strategy that the map needs. The first is the widest at the largest size."""
        candidates = list(self._candidates())
        rules: list[Rule] = []
        left = set(self.contests)
        while left:
            rules.append(max(candidates, key=lambda rule: self._merit(rule, left)))
            left = {s for s in left if rules[-1].strategy not in self.contests[s].worth_choosing}
        for rule in rules[:0:-1]:  # a later one may have made it needless
            others = {other.strategy for other in rules if other is not rule}
            if all(others & contest.worth_choosing for contest in self.contests.values()):
                rules.remove(rule)
        return rules

    def choice(self, spot: Spot) -> str:
        """The earliest rule's strategy that will do, so that the map has few."""
        fitting = self.contests[spot].worth_choosing
        return next(rule.strategy for rule in self.rules if rule.strategy in fitting)

    def widest_rule(self, strategy: str, below: int) -> Rule | None:
        """Among sizes under `below`."""
        own = (r for r in self._candidates() if r.strategy == strategy and r.sizes[-1] < below)
        return max(own, key=lambda rule: (len(rule.spots), len(rule.sizes)), default=None)

    def gains(self, rule: Rule) -> list[float]:
        return [gain for spot in rule.spots if (gain := self.contests[spot].gain(rule.strategy))]

    def option(self, rule: Rule) -> Option:
        """At the rule's largest size."""
        return self.contests[max(rule.spots)].options[rule.strategy]

    def _candidates(self) -> Iterator[Rule]:
        for sizes, batches in product(_stretches(self.sizes), _stretches(self.batches)):
            spots = set(product(sizes, batches))
            if spots <= self.contests.keys():
                fitting = set.intersection(*(self.contests[spot].worth_choosing for spot in spots))
                yield from (Rule(strategy, sizes, batches) for strategy in sorted(fitting))

    def _merit(self, rule: Rule, left: set[Spot]) -> tuple[float, ...]:
        """Reach comes first. Among those that tie on speed, the price decides."""
        covered, largest = rule.spots & left, max(left)[0]
        option, contests = self.option(rule), [self.contests[spot] for spot in covered]
        return (
            sum(size == largest for size, _ in covered),
            len(covered),
            -option.busy_cpus,
            not option.free_stalls,
            -sum(c.options[rule.strategy].time.value / c.best.time.value for c in contests),
            -len(rule.spots),
        )


@dataclass(frozen=True)
class Forecast:
    """What the advice's model predicts at a run's own sizes. A map that it cannot fill is None."""

    any_buffer: ChoiceMap | None = None
    from_pageable: ChoiceMap | None = None
    several_passes: ChoiceMap | None = None
    sweep: ChoiceMap | None = None
    """As `any_buffer`, at many more numbers of batches."""
    command_for_more: str = ""
    """What would measure the cases that it lacks."""

    @property
    def maps(self) -> list[ChoiceMap]:
        return [each for each in (self.any_buffer, self.from_pageable, self.several_passes) if each]


def _stretches(values: Sequence[int]) -> list[Sequence[int]]:
    return [values[start:end] for start, end in combinations(range(len(values) + 1), 2)]
