"""How well runs of one program on one machine agree.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/repeat.py RUN.json...
"""

import argparse
import re
from collections import defaultdict
from itertools import combinations
from math import log, sinh
from pathlib import Path
from statistics import mean, median

from cumem.analysis.intervals import interval_of, overlap
from cumem.gate.compare import CompareOptions, compare
from cumem.gate.verdicts import Verdict
from cumem.reader import read_run

FAR_APART = 1.1
WANTED_INSIDE = 0.85


def strategy_pairs(cases):
    groups = defaultdict(list)
    for case in cases:
        groups[case.name.family, tuple(case.name.parameters.items())].append(case.identity)
    return [pair for names in groups.values() for pair in combinations(names, 2)]


def swaps(strategies, one, other):
    """For each pair that `one` separates, whether `other` has it the other way round."""
    return [
        (one[a].value < one[b].value) != (other[a].value < other[b].value)
        for a, b in strategies
        if not overlap(one[a], one[b])
    ]


def narrowest_width(pairs):
    """The median width if, with hindsight, all intervals were scaled to hold just enough."""
    reaches = [(log(a.high / a.low) / 2, abs(log(b.value / a.value))) for a, b in pairs]
    needed = sorted(distance / reach for reach, distance in reaches if reach)
    scale = needed[int(WANTED_INSIDE * len(needed))]
    return median(2 * sinh(scale * reach) for reach, _ in reaches)


def slower_cases(old, new, names):
    cases = compare(old, new, CompareOptions()).cases
    return sum(case.verdict is Verdict.SLOWER and case.name in names for case in cases)


def describe(first, second, pattern):
    runs = [read_run(path).cases for path in (first, second)]
    names = [n for n in runs[0] if all(n in run and run[n].measured for run in runs)]
    names = [name for name in names if re.search(pattern, name)]
    one, other = ({name: interval_of(run[name]) for name in names} for run in runs)
    both_ways = [(a[name], b[name]) for a, b in ((one, other), (other, one)) for name in names]
    strategies = strategy_pairs(runs[0][name] for name in names)
    swapped = swaps(strategies, one, other) + swaps(strategies, other, one)
    print(
        f"{first} and {second}: {len(names)} cases;"
        f" over 10% apart {2 * mean(a.value > FAR_APART * b.value for a, b in both_ways):.1%};"
        f" inside the interval {mean(a.low <= b.value <= a.high for a, b in both_ways):.1%};"
        f" median width {median(a.relative_width for a, _ in both_ways):.1%}"
        f" ({narrowest_width(both_ways):.1%} would hold {WANTED_INSIDE:.0%});"
        f" swapped {mean(swapped or [0]):.2%} of {len(swapped)} separated pairs;"
        f" slower by compare {slower_cases(first, second, one)}"
        f" and {slower_cases(second, first, one)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--filter", default="", help="count only the cases that match")
    arguments = parser.parse_args()
    for pair in combinations(arguments.runs, 2):
        describe(*pair, arguments.filter)


if __name__ == "__main__":
    main()
