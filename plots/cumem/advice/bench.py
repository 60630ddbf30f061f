"""Measures a workload: a first look at every strategy, and then the leaders in turns."""

import json
from collections.abc import Sequence
from dataclasses import replace
from math import isfinite
from time import monotonic

from cumem.advice.advisor import Advisor
from cumem.advice.decision import Candidate, Decision
from cumem.advice.frameworks import Framework
from cumem.advice.measured import IN_TURNS
from cumem.analysis.pooling import PooledRun
from cumem.analysis.ranking import TIE_MARGIN
from cumem.analysis.view import View
from cumem.errors import CumemError
from cumem.launcher import Bench, Measurement
from cumem.model.names import identity
from cumem.reader import parse_run
from cumem.text.console import note, say
from cumem.turns import Change, Pair, Program, Side, Unmeasured, compare_in_turns

_FIRST_LOOK_SHARE = 1 / 3
_TURNS_END_AT = 0.95  # of the budget, which leaves time to answer
_FEWEST_SECONDS_FOR_TURNS = 2
_SPARE_SECONDS = 900  # every strategy gets one round, however long that takes
_MOST_LEADERS = 3
_LABEL = "the measurement"


def measure(
    command: Sequence[str], flags: Sequence[str], budget_seconds: float, framework: Framework | None
) -> Measurement:
    """What the turns found is added to the rows of the first look, so one file holds it all."""
    deadline = monotonic() + _TURNS_END_AT * budget_seconds
    say("measuring every strategy")
    first = Bench(command, budget_seconds + _SPARE_SECONDS).measure(
        _LABEL, *flags, f"--cumem_time_budget={_FIRST_LOOK_SHARE * budget_seconds:.3g}"
    )
    decisions = Advisor(View(PooledRun((first.run,))), framework).measured_answers()
    finalists = _finalists(decisions[0]) if decisions and not first.run.cut_short else []
    if len(finalists) < 2 or (seconds := deadline - monotonic()) < _FEWEST_SECONDS_FOR_TURNS:
        return first
    say(f"measuring {len(finalists)} of them in turns, for {seconds:.0f} s at most")
    try:
        found = _in_turns(Program([*command, *flags]), finalists, seconds)
    except CumemError as error:
        note(f"the answer rests on the first look: {error}")
        return first
    document = json.loads(first.data)
    for row in document["benchmarks"]:
        row.update(found.get(identity(row["name"]), {}))
    data = json.dumps(document, indent=2).encode()
    return replace(first, data=data, run=parse_run(data, _LABEL))


def _finalists(decision: Decision) -> list[Candidate]:
    """The choice so far, the fastest, the simplest that may be as fast, and the baseline."""
    if not decision.choice:
        return []
    close = (e for e in decision.ties + decision.undecided if e is not decision.baseline)
    near = sorted(close, key=lambda each: each.complexity)
    able = filter(decision.keeps_up, decision.candidates)
    wanted = (decision.choice, decision.leaders[0], *near, *able)
    leaders = list(dict.fromkeys(wanted))[:_MOST_LEADERS]
    baseline = [decision.baseline] if decision.baseline and decision.speedup else []
    return list(dict.fromkeys([*leaders, *baseline]))


def _in_turns(
    program: Program, finalists: Sequence[Candidate], seconds: float
) -> dict[str, dict[str, object]]:
    """The fields to add to each one's row. All are compared with the first."""
    first, *others = (Side(program, each.identity) for each in finalists)
    results = compare_in_turns([Pair(first, other) for other in others], TIE_MARGIN, seconds)
    changes = {
        pair.b.case: result
        for pair, result in results.items()
        if isinstance(result, Change) and isfinite(result.high)
    }
    found: dict[str, dict[str, object]] = {}
    if changes:
        time = max(changes.values(), key=lambda change: change.repeats).a_seconds
        found[first.case] = dict.fromkeys(IN_TURNS, time)
        for case, change in changes.items():
            ends = (time * ratio for ratio in (change.ratio, change.low, change.high))
            found[case] = dict(zip(IN_TURNS, ends, strict=True))
    for pair, result in results.items():
        if isinstance(result, Unmeasured):
            for side, why in ((pair.a, result.a), (pair.b, result.b)):
                if why and why.failed:
                    found[side.case] = {"error_occurred": True, "error_message": why.reason}
    return found
