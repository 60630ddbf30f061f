"""Measures a night's suspects again, the most suspicious first, until the time is up."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import exp, expm1
from time import monotonic

import numpy as np

from cumem.errors import CumemError
from cumem.gate.history.raw import RawRun
from cumem.gate.night import UNDECIDED_COUNTER
from cumem.gate.replay import Replay
from cumem.gate.rule.limits import MIN_CHANGE
from cumem.gate.rule.times import Assessment
from cumem.gate.verdicts import UNPROVEN, Judgement
from cumem.model.names import identity
from cumem.model.patterns import exactly
from cumem.reader import parse_run
from cumem.text.console import say
from cumem.text.units import counted
from cumem.turns import Change, Pair, Program, Results, Side, compare_in_turns

_SUSPECTS_AT_A_TIME = 8
_RECHECK_RUNS = 2
_THRESHOLD = expm1(MIN_CHANGE)


@dataclass
class SecondLook:
    program: Program
    """With the night's filter."""
    listed: Sequence[str]
    """The cases, as the program names them."""
    run_once: Callable[[str, str], list[RawRun]]
    """Takes a filter and a label."""
    budget_seconds: float
    runs: list[RawRun] = field(default_factory=list, init=False)
    _suspects: list[str] = field(default_factory=list, init=False)
    _reached: set[str] = field(default_factory=set, init=False)
    _undecided: set[str] = field(default_factory=set, init=False)
    _notes: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self._own_names = {key: name for name in self.listed for key in (identity(name), name)}

    def measure(self, judgement: Judgement, replay: Replay) -> None:
        deadline = monotonic() + self.budget_seconds
        self._suspects = [name for name in _suspects(judgement, replay) if name in self._own_names]
        pairs = _pairs(self._suspects, replay, self.program)
        self._run_again([name for name in self._suspects if name not in pairs], deadline)
        if pairs and (seconds := deadline - monotonic()) > 0:
            self._run_again(self._take_turns(pairs, seconds), deadline)

    def outcome(self, judgement: Judgement) -> list[str]:
        """Sentences on what became of the suspects, given the night's final verdicts."""
        if not self._suspects:
            return []
        reached = self._reached
        unproven = {case.name for case in judgement.cases if case.detail.startswith(UNPROVEN)}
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

    def _run_again(self, names: Sequence[str], deadline: float) -> None:
        for first in range(0, len(names), _SUSPECTS_AT_A_TIME):
            if monotonic() >= deadline:
                return
            batch = names[first : first + _SUSPECTS_AT_A_TIME]
            self._reached.update(batch)
            case_filter = exactly(dict.fromkeys(self._own_names[name] for name in batch))
            for _ in range(_RECHECK_RUNS):
                self.runs += self.run_once(case_filter, self._label(len(self._reached)))

    def _take_turns(self, pairs: dict[str, tuple[Pair, float]], seconds: float) -> list[str]:
        """Returns the suspects whose turns failed. Those can only be run again."""
        say(f"{self._label(len(pairs))}, in turns")
        results: Results = {}
        asked, has_failed = [pair for pair, _ in pairs.values()], False
        try:
            results |= compare_in_turns(
                asked, _THRESHOLD, seconds, results.update, _SUSPECTS_AT_A_TIME
            )
        except CumemError as error:
            self._notes.append(f"Some suspects could not be measured in turns: {error}.")
            has_failed = True
        rows = {
            name: _row(pair, change, baseline_seconds)
            for name, (pair, baseline_seconds) in pairs.items()
            if isinstance(change := results.get(pair), Change)
            if pair.is_decided_by(change, _THRESHOLD) or not has_failed
        }
        if rows:
            data = json.dumps({"context": {}, "benchmarks": [*rows.values()]}, indent=1).encode()
            self.runs.append(RawRun(data, parse_run(data, "the second look")))
        self._reached.update(rows)
        self._undecided = {name for name, row in rows.items() if row[UNDECIDED_COUNTER]}
        tried = (name for name, (pair, _) in pairs.items() if has_failed or pair in results)
        return [name for name in tried if name not in rows]

    def _label(self, count: int) -> str:
        return f"second look at {count} of {counted(len(self._suspects), 'suspect')}"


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


def _pairs(
    suspects: Sequence[str], replay: Replay, program: Program
) -> dict[str, tuple[Pair, float]]:
    """Each suspect beside a control, which shows what the host does to both, and its baseline."""
    rule, names = replay.assessment, replay.names
    if not (rule and replay.nights[-1].machine.method):
        return {}
    rows = {names[at]: at for at in np.flatnonzero(rule.suspect).tolist()}
    controls = _controls([rows[name] for name in suspects if name in rows], rule, names)
    return {
        names[at]: (
            Pair(
                Side(program, names[control]),
                Side(program, names[at]),
                usual_ratio=exp(rule.baseline[at] - rule.baseline[control]),
                suspected_ratio=exp(max(rule.change[at], MIN_CHANGE)),
            ),
            exp(rule.baseline[at]),
        )
        for at, control in controls.items()
    }


def _controls(suspects: list[int], rule: Assessment, names: Sequence[str]) -> dict[int, int]:
    """For each, the case most like it that did not move. A noisy one could decide nothing."""
    still = np.flatnonzero(~rule.suspect & (np.abs(rule.change) < MIN_CHANGE / 2)).tolist()
    families = [name.partition("/")[0] for name in names]
    parts = [set(name.split("/")) for name in names]

    def control_of(at: int) -> int:
        most_noise = max(1.5 * rule.noise[at], MIN_CHANGE / 2)
        return int(
            min(
                still,
                key=lambda other: (
                    rule.noise[other] > most_noise,
                    families[other] != families[at],
                    len(parts[at] ^ parts[other]),
                    rule.noise[other],
                ),
            )
        )

    return {at: control_of(at) for at in suspects} if still else {}


def _row(pair: Pair, change: Change, baseline_seconds: float) -> dict[str, object]:
    """The suspect's time on a host as quiet as usual, as a row of Google Benchmark's."""
    ends = {"change_low": change.low - 1, "change_high": change.high - 1}
    return {
        "name": pair.b.case,
        "label": f"in turns with {pair.a.case}",
        "real_time": baseline_seconds * max(change.ratio, 1),
        "time_unit": "s",
        "change": change.ratio - 1,
        **(ends if change.low else {}),
        "repeats": change.repeats,
        UNDECIDED_COUNTER: int(not pair.is_decided_by(change, _THRESHOLD)),
    }
