"""How well runs of one program on one machine agree.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/repeat.py RUN.json...
"""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean, median

from cumem.analysis.ranges import is_tie, range_of
from cumem.gate.compare import CompareOptions, compare
from cumem.gate.verdicts import Verdict
from cumem.reader import read_run

FAR_APART = 1.1


def rivals_among(cases):
    groups = defaultdict(list)
    for case in cases:
        groups[case.name.family, tuple(case.name.parameters.items())].append(case.identity)
    return [pair for names in groups.values() for pair in combinations(names, 2)]


def swaps(rivals, one, other):
    """For each pair that `one` separates, whether `other` has it the other way round."""
    return [
        (one[a].value < one[b].value) != (other[a].value < other[b].value)
        for a, b in rivals
        if not is_tie(one[a], one[b])
    ]


def slower_cases(old, new):
    return sum(case.verdict is Verdict.SLOWER for case in compare(old, new, CompareOptions()).cases)


def describe(first, second):
    runs = [read_run(path).cases for path in (first, second)]
    names = [n for n in runs[0] if all(n in run and run[n].measured for run in runs)]
    one, other = ({name: range_of(run[name]) for name in names} for run in runs)
    both_ways = [(a[name], b[name]) for a, b in ((one, other), (other, one)) for name in names]
    rivals = rivals_among(runs[0][name] for name in names)
    swapped = swaps(rivals, one, other) + swaps(rivals, other, one)
    print(
        f"{first} and {second}: {len(names)} cases;"
        f" over 10% apart {2 * mean(a.value > FAR_APART * b.value for a, b in both_ways):.1%};"
        f" inside the range {mean(a.low <= b.value <= a.high for a, b in both_ways):.1%};"
        f" median width {median(a.relative_width for a, _ in both_ways):.1%};"
        f" swapped {mean(swapped):.2%} of {len(swapped)} separated pairs;"
        f" slower by compare {slower_cases(first, second)} and {slower_cases(second, first)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    for pair in combinations(parser.parse_args().runs, 2):
        describe(*pair)


if __name__ == "__main__":
    main()
