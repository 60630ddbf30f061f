"""Whether `cumem compare` catches converged cases that were really given a tenth more work.

Run from the repository root, on a pair of what `scripts/record FOLDER tenth` measured:
PYTHONPATH=plots python3 tests/gate_study/tenth.py BEFORE.json AFTER.json
"""

import argparse
from pathlib import Path

from pairs import CONVERGED_WIDTH, SLOWED_CASES, is_within, timed_cases

from cumem.gate.compare import CompareOptions, compare
from cumem.gate.verdicts import Verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    arguments = parser.parse_args()
    cases = timed_cases(arguments.before)
    verdicts = compare(arguments.before, arguments.after, CompareOptions()).cases
    slower = {case.name for case in verdicts if case.verdict is Verdict.SLOWER}
    # By the unchanged run alone, which is all that a user has before a change.
    converged = [name for name, case in cases.items() if is_within(case, CONVERGED_WIDTH)]
    groups = {
        "the first converged": converged[:SLOWED_CASES],
        "all converged": converged,
        "all": cases,
    }
    for title, names in groups.items():
        print(f"{title}: {len(slower.intersection(names))} of {len(names)} called slower")


if __name__ == "__main__":
    main()
