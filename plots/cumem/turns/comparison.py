"""Measures cases in turns, repeat after repeat, until each pair is decided or the time is up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from math import ceil
from random import Random
from statistics import median
from time import monotonic

from cumem.errors import InputError
from cumem.text.units import counted
from cumem.turns.program import NoTime, Process, Program
from cumem.turns.sequential import Answer, Change, Evidence, judge

_MEASURING_SHARE = 1 / 30
"""Of the budget, for each repeat. Starting CUDA comes on top, so a minute has about 20 repeats."""
_MOST_MEASURING_SECONDS = 2
"""A larger budget buys more repeats, and not longer ones, so that a clear pair still ends soon."""
_MOST_TURNS = 16
"""For a case in one repeat. Beyond that, fresh processes tell more than further turns."""
_FEWEST_REPEATS = 3
_REPEATS_AT_A_STRETCH = 10
_GROUPS_TO_PROJECT_FROM = 5


@dataclass(frozen=True)
class Side:
    program: Program
    case: str


@dataclass(frozen=True)
class Pair:
    a: Side
    b: Side
    usual_ratio: float = 1
    """B's time over A's when nothing has changed. A's times are multiplied by it."""
    suspected_ratio: float = 0
    """Where the only question is whether B is slower, and it was seen to be so by this much."""

    def is_decided_by(self, change: Change, threshold: float) -> bool:
        is_refuted = change.ratio <= 1 + threshold and change.high < self.suspected_ratio
        return is_refuted or change.answer is not Answer.UNKNOWN


@dataclass(frozen=True)
class Unmeasured:
    """A pair with a side that was skipped or has failed. The other side may be None."""

    a: NoTime | None
    b: NoTime | None


Results = dict[Pair, Change | Unmeasured]
"""A pair is absent until it has had a turn."""


class BudgetError(InputError):
    """The cases are too many or too slow for the time budget."""


def compare_in_turns(
    pairs: Sequence[Pair],
    threshold: float,
    budget_seconds: float,
    watch: Callable[[Results], None] = lambda _: None,
    at_a_time: int | None = None,
) -> Results:
    """Pairs that share a side take their turns together. `watch` hears what is known so far.

    With `at_a_time`, the pairs queue in their order. One that stays undecided for a stretch of
    repeats goes to the back, and keeps its evidence.
    """
    return Comparison(pairs, threshold, budget_seconds, watch, at_a_time=at_a_time).run()


def timeout_for(budget_seconds: float) -> float:
    """A start or a turn that takes longer could not be repeated within the budget."""
    return max(10, budget_seconds / _FEWEST_REPEATS)


@dataclass
class Comparison:
    pairs: Sequence[Pair]
    threshold: float
    budget_seconds: float
    watch: Callable[[Results], None]
    clock: Callable[[], float] = monotonic
    seed: int | None = None
    at_a_time: int | None = None

    def __post_init__(self) -> None:
        self._random = Random(self.seed)
        self._evidence = {pair: Evidence() for pair in self.pairs}
        self._unmeasured: dict[Pair, Unmeasured] = {}
        self._turns: Counter[Side] = Counter()
        self._cpu = -1

    def run(self) -> Results:
        deadline = self.clock() + self.budget_seconds
        last_repeat_seconds = 0.0
        while (pairs := self._undecided()) and self.clock() + last_repeat_seconds < deadline:
            began = self.clock()
            self._repeat(_groups(sorted(pairs, key=self._stretches)[: self.at_a_time]))
            last_repeat_seconds = self.clock() - began
        for pair in pairs:
            self._evidence[pair].is_last_look = True
        return self._results()

    def _results(self) -> Results:
        return {**judge(self._evidence, self.threshold), **self._unmeasured}

    def _undecided(self) -> list[Pair]:
        changes = judge(self._evidence, self.threshold)
        decided = {pair for pair in changes if pair.is_decided_by(changes[pair], self.threshold)}
        return [pair for pair in self._evidence if pair not in decided]

    def _stretches(self, pair: Pair) -> int:
        return len(self._evidence[pair].log_ratios) // _REPEATS_AT_A_STRETCH

    def _repeat(self, groups: list[list[Pair]]) -> None:
        """Gives every group its turns, in fresh processes."""
        is_first, began = not self._turns, self.clock()
        self._random.shuffle(groups)
        with ExitStack() as stack:
            processes = self._start(stack, [pair for group in groups for pair in group])
            starting_seconds = self.clock() - began
            seconds = min(_MEASURING_SHARE * self.budget_seconds, _MOST_MEASURING_SECONDS)
            end = self.clock() + seconds
            costs = []
            for done, group in enumerate(groups):
                share = (end - self.clock()) / (len(groups) - done)
                costs.append(self._take_turns(group, processes, share))
                if is_first:
                    self._check_budget(starting_seconds, costs, len(groups))
                self.watch(self._results())
            for process in processes.values():
                process.ask_to_end()
            for process in processes.values():
                process.wait_until_ended()

    def _start(self, stack: ExitStack, pairs: Sequence[Pair]) -> dict[Program, Process]:
        processes = {}
        for program in dict.fromkeys(side.program for side in _sides(pairs)):
            process = stack.enter_context(program.start(timeout_for(self.budget_seconds)))
            processes[program] = process
            if not program.context:  # its first process measures the PCIe link, so it starts alone
                process.wait_until_ready()
        for process in processes.values():
            process.wait_until_ready()
        return processes

    def _take_turns(
        self, group: Sequence[Pair], processes: dict[Program, Process], seconds: float
    ) -> float:
        """Returns what one turn of every side costs, or 0 if none of the pairs goes on."""
        times: dict[Side, list[float]] = defaultdict(list)
        order, began, cost = _sides(group), self.clock(), 0.0
        for cycle in range(_MOST_TURNS):
            # A random order and then its reverse, so that going first favours no side.
            order = order[::-1] if cycle % 2 else self._random.sample(order, len(order))
            if refusals := self._cycle(order, processes, times):
                group = self._without(refusals, group)
                order = _sides(group)
            if not group:
                return 0
            cost = (self.clock() - began) / (cycle + 1)
            if (cycle + 1.5) * cost > seconds:
                break
        for pair in group:
            a_times = [pair.usual_ratio * time for time in times[pair.a]]
            self._evidence[pair].add_repeat(a_times, times[pair.b])
        return cost

    def _cycle(
        self,
        order: Sequence[Side],
        processes: dict[Program, Process],
        times: dict[Side, list[float]],
    ) -> dict[Side, NoTime]:
        """One turn for each side. Each starts on the CPU where the last one ended."""
        refusals = {}
        for side in order:
            turn = processes[side.program].take_turn(side.case, self._turns[side], self._cpu)
            self._turns[side] += 1
            if isinstance(turn, NoTime):
                refusals[side] = turn
            else:
                times[side].append(turn.seconds)
                self._cpu = turn.cpu
        return refusals

    def _without(self, refusals: dict[Side, NoTime], group: Sequence[Pair]) -> list[Pair]:
        for pair in group:
            if pair.a in refusals or pair.b in refusals:
                self._unmeasured[pair] = Unmeasured(refusals.get(pair.a), refusals.get(pair.b))
                del self._evidence[pair]
        return [pair for pair in group if pair in self._evidence]

    def _check_budget(self, starting_seconds: float, costs: Sequence[float], groups: int) -> None:
        typical = median(costs) if len(costs) >= _GROUPS_TO_PROJECT_FROM else 0
        repeat_seconds = starting_seconds + sum(costs) + typical * (groups - len(costs))
        if (needed := _FEWEST_REPEATS * repeat_seconds) > self.budget_seconds:
            raise BudgetError(
                f"{counted(len(self.pairs[: self.at_a_time]), 'comparison')} would take"
                f" {ceil(needed):,} s or more, and the time budget is {self.budget_seconds:g} s"
            )


def _sides(pairs: Sequence[Pair]) -> list[Side]:
    return list(dict.fromkeys(side for pair in pairs for side in (pair.a, pair.b)))


def _groups(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """The pairs that are linked by common sides."""
    group_of: dict[Side, list[Pair]] = {}
    for pair in pairs:
        group = list(dict.fromkeys([*group_of.get(pair.a, []), *group_of.get(pair.b, []), pair]))
        group_of.update(dict.fromkeys(_sides(group), group))
    return list({id(group): group for group in group_of.values()}.values())
