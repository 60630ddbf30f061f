"""Measures a night's suspects again, the most suspicious first, until the time is up."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, exp, expm1, log
from time import monotonic

import numpy as np

from cumem.errors import CumemError
from cumem.gate.history.raw import RawRun
from cumem.gate.replay import Replay
from cumem.gate.rule.limits import MIN_CHANGE
from cumem.gate.rule.times import Assessment
from cumem.gate.verdicts import UNPROVEN, Judgement
from cumem.launcher import Bench
from cumem.model.names import identity
from cumem.model.patterns import exactly
from cumem.reader import parse_run
from cumem.text.console import say
from cumem.text.units import counted
from cumem.turns import Answer, BudgetError, Change, Pair, Program, Side, compare_in_turns

_SUSPECTS_AT_A_TIME = 8
_LEAST_SECONDS_FOR_TURNS = 20
_RECHECK_RUNS = 2


@dataclass
class SecondLook:
    bench: Bench
    listed: Sequence[str]
    """The cases, as the program names them."""
    run_once: Callable[[str, str], list[RawRun]]
    """Takes a filter and a label."""
    budget_seconds: float
    runs: list[RawRun] = field(default_factory=list, init=False)
    _suspects: list[str] = field(default_factory=list, init=False)
    _reached: int = field(default=0, init=False)
    _undecided: set[str] = field(default_factory=set, init=False)
    """Those whose turns ended with no answer, so that the night's own runs stand."""
    _notes: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._own_names = {key: name for name in self.listed for key in (identity(name), name)}
        self._takes_turns = True

    def measure(self, judgement: Judgement, replay: Replay) -> None:
        self._suspects = [name for name in _suspects(judgement, replay) if name in self._own_names]
        deadline = monotonic() + self.budget_seconds
        while (waiting := self._suspects[self._reached :]) and (left := deadline - monotonic()) > 0:
            batch = waiting[:_SUSPECTS_AT_A_TIME]
            self._reached += len(batch)
            label = f"second look at {self._reached} of {counted(len(self._suspects), 'suspect')}"
            share = left / ceil(len(waiting) / _SUSPECTS_AT_A_TIME)
            seconds = min(left, max(share, _LEAST_SECONDS_FOR_TURNS))
            measured = self._in_turns(batch, replay, seconds, label)
            if rest := [name for name in batch if name not in measured]:
                for _ in range(_RECHECK_RUNS):
                    self.runs += self.run_once(self._filter(rest), label)

    def outcome(self, judgement: Judgement) -> list[str]:
        """Sentences on what became of the suspects, given the night's final verdicts."""
        if not self._suspects:
            return []
        reached = set(self._suspects[: self._reached])
        unproven = {case.name for case in judgement.cases if case.detail == UNPROVEN}
        undecided = reached & (unproven | self._undecided)
        confirmed = sum(case.name in reached - undecided for case in judgement.regressions)
        counts = {
            "confirmed": confirmed,
            "cleared": len(reached) - confirmed - len(undecided),
            "undecided": len(undecided),
            "more not reached within --time-budget": len(self._suspects) - len(reached),
        }
        tally = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
        return [f"Measured {counted(len(reached), 'suspect')} again: {tally}.", *self._notes]

    def _filter(self, names: Sequence[str]) -> str:
        return exactly(dict.fromkeys(self._own_names[name] for name in names))

    def _in_turns(self, batch: list[str], replay: Replay, seconds: float, label: str) -> set[str]:
        """Each beside a case that did not move, which shows what the host does to both.

        Returns the suspects that took their turns. The others can only be run again.
        """
        rule, rows = replay.assessment, {name: at for at, name in enumerate(replay.names)}
        if not (rule and self._takes_turns and replay.nights[-1].machine.method):
            return set()
        moved = [rows[name] for name in batch if name in rows and rule.suspect[rows[name]]]
        if not (controls := _controls(moved, rule, replay.names)):
            return set()
        names = [replay.names[at] for at in (*controls, *controls.values())]
        program = Program([*self.bench.command, f"--benchmark_filter={self._filter(names)}"])
        pairs = {
            at: Pair(
                Side(program, replay.names[control]),
                Side(program, replay.names[at]),
                usual_ratio=exp(rule.baseline[at] - rule.baseline[control]),
            )
            for at, control in controls.items()
        }
        say(f"{label}, in turns")
        threshold = expm1(max(MIN_CHANGE, rule.change[moved].min() / 2))
        try:
            results = compare_in_turns(list(pairs.values()), threshold, seconds)
        except CumemError as error:
            self._takes_turns = isinstance(error, BudgetError)
            self._notes[:] = [f"Some could not be measured in turns, and were run again: {error}."]
            return set()
        changes = {
            at: c for at, pair in pairs.items() if isinstance(c := results.get(pair), Change)
        }
        decided = []
        for at, change in changes.items():
            if change.answer is not Answer.UNKNOWN or log(change.high) < rule.change[at]:
                decided.append(_row(pairs[at], change, exp(rule.baseline[at])))
            else:
                self._undecided.add(replay.names[at])
        if decided:
            data = json.dumps({"context": {}, "benchmarks": decided}, indent=1).encode()
            self.runs.append(RawRun(data, parse_run(data, label)))
        return {replay.names[at] for at in changes}


def _suspects(judgement: Judgement, replay: Replay) -> list[str]:
    """Regressions first, and within each kind the most standard errors first."""
    errors = {}
    if rule := replay.assessment:
        suspects = np.flatnonzero(rule.suspect)
        errors = {replay.names[at]: rule.change[at] / rule.error[at] for at in suspects}
    regressed = dict.fromkeys(case.name for case in judgement.regressions)
    return sorted(
        regressed | errors, key=lambda name: (name not in regressed, -errors.get(name, 0))
    )


def _controls(suspects: list[int], rule: Assessment, names: Sequence[str]) -> dict[int, int]:
    """For each, the case most like it that did not move, and of several the steadiest."""
    still = np.flatnonzero(~rule.suspect & (np.abs(rule.change) < MIN_CHANGE)).tolist()
    parts = [set(name.split("/")) for name in names]

    def control_of(at: int) -> int:
        return int(min(still, key=lambda other: (len(parts[at] ^ parts[other]), rule.noise[other])))

    return {at: control_of(at) for at in suspects} if still else {}


def _row(pair: Pair, change: Change, baseline_seconds: float) -> dict[str, object]:
    """The suspect's time on a host as quiet as usual, as a row of Google Benchmark's."""
    return {
        "name": pair.b.case,
        "label": f"in turns with {pair.a.case}",
        "real_time": baseline_seconds * max(change.ratio, 1),
        "time_unit": "s",
        "change": change.ratio - 1,
        "change_low": change.low - 1,
        "change_high": change.high - 1,
        "repeats": change.repeats,
    }
