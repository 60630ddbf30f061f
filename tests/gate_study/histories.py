"""What the gate makes of real histories, as they are and with steps put into them.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/histories.py FILE.json

The file lists histories. Each has a `split`, such as "test"; `times`, which maps a case to its
seconds by night; and `steps`, each with the `night` from which its `cases` take `factor` as long.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from simulate import slower_cases

from cumem.gate.night import Night
from cumem.gate.timings import Timings, reduce_runs

FIRST_NIGHT = 10
NIGHTS_TO_CATCH = 3


def nights_of(times, step=None):
    nights = []
    for night, seconds in enumerate(zip(*times.values(), strict=True)):
        slowed = step["cases"] if step and night >= step["night"] else ()
        rows = {
            name: reduce_runs([[time * (step["factor"] if name in slowed else 1)]])
            for name, time in zip(times, seconds, strict=True)
        }
        nights.append(Night(list(rows), Timings.of(rows)))
    return nights


def is_caught(times, step):
    nights = nights_of(times, step)
    ends = range(step["night"] + 1, step["night"] + NIGHTS_TO_CATCH + 1)
    return any(slower_cases(nights[:end]).intersection(step["cases"]) for end in ends)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    outcomes = defaultdict(list)
    for history in json.loads(arguments.file.read_text()):
        if history["split"] == arguments.split:
            nights = nights_of(history["times"])
            ends = range(FIRST_NIGHT + 1, len(nights) + 1)
            outcomes["nights that fail"] += [bool(slower_cases(nights[:end])) for end in ends]
            for number, step in enumerate(history["steps"]):
                where = "every case" if number == len(history["steps"]) - 1 else "one case"
                kind = f"steps of {step['factor'] - 1:.0%} in {where} that are caught"
                outcomes[kind].append(is_caught(history["times"], step))
    for kind, each in outcomes.items():
        print(f"{kind}: {sum(each)} of {len(each)} ({np.mean(each):.2%})")


if __name__ == "__main__":
    main()
