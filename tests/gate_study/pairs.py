"""How often `cumem compare` fails two unchanged runs, and whether it sees a tenth more work.

Run from the repository root, on two or more runs of one program on one machine:
PYTHONPATH=plots python3 tests/gate_study/pairs.py RUN.json...
"""

import argparse
import random
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from cumem.analysis.intervals import Basis, basis_of, interval_of
from cumem.gate.night import summarise
from cumem.gate.rule.pair import Measurement, compare_times
from cumem.gate.timings import timing_of
from cumem.gate.verdicts import Verdict
from cumem.reader import read_run

CONVERGED_WIDTH = 0.05
SLOWED_CASES = 10
TRIALS = 20


def timed_cases(path):
    run = read_run(path)
    return {name: run.cases[name] for name in summarise([run]).names}


def slower(old, new):
    sides = {n: (old[n], new[n]) for n in new if n in old}
    pairs = {n: tuple(Measurement(timing_of([c]), c) for c in two) for n, two in sides.items()}
    return {name for name, case in compare_times(pairs).items() if case.verdict is Verdict.SLOWER}


def slowed(case):
    counters = {k: v * 1.1 if k.endswith("_seconds") else v for k, v in case.counters.items()}
    return replace(case, times=tuple(time * 1.1 for time in case.times), counters=counters)


def is_within(case, width):
    return basis_of(case) is Basis.ROUNDS and interval_of(case).relative_width <= width


def study(old, new, width, together, seed=0):
    """The false alarms, the cases that may be slowed, and how many of them each trial caught."""
    converged = [
        n for n in new if n in old and is_within(old[n], width) and is_within(new[n], width)
    ]
    choice, caught = random.Random(seed), []
    for _ in range(TRIALS if len(converged) >= together else 0):
        chosen = set(choice.sample(converged, together))
        caught.append(len(slower(old, new | {n: slowed(new[n]) for n in chosen}) & chosen))
    return slower(old, new), converged, caught


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument(
        "--width", type=float, default=CONVERGED_WIDTH, help="the widest interval of a slowed case"
    )
    parser.add_argument(
        "--together", type=int, default=SLOWED_CASES, help="how many cases a trial slows"
    )
    arguments = parser.parse_args()
    runs = {path: timed_cases(path) for path in arguments.runs}
    for (old_path, old), (new_path, new) in permutations(runs.items(), 2):
        false_alarms, converged, caught = study(old, new, arguments.width, arguments.together)
        print(
            f"{new_path} against {old_path}: {len(false_alarms)} of {len(old.keys() & new.keys())}"
            f" unchanged cases slower; of {arguments.together} slowed cases, drawn from"
            f" {len(converged)}, the trials caught {sorted(caught)}"
        )


if __name__ == "__main__":
    main()
