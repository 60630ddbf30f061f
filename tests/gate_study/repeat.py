"""How well two runs of one program on one machine agree: the table in docs/results.md.

Run from the repository root: PYTHONPATH=plots python3 tests/gate_study/repeat.py RUN RUN
"""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean, median

from fit_interval import GPU_BOUND

from cumem.analysis.intervals import interval_of, overlap
from cumem.reader import read_run


def swaps(cases, one, other):
    """For each pair of strategies that `one` separates, whether `other` reverses it."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.name.family, tuple(case.name.parameters.items())].append(case.identity)
    return [
        (one[a].value < one[b].value) != (other[a].value < other[b].value)
        for names in groups.values()
        for a, b in combinations(names, 2)
        if not overlap(one[a], one[b])
    ]


def describe(names, one, other):
    both_ways = [(a[name], b[name]) for a, b in ((one, other), (other, one)) for name in names]
    ratios = [max(a.value / b.value, b.value / a.value) for a, b in both_ways]
    return (
        f"{len(names)} cases; median difference {median(ratios) - 1:.1%};"
        f" over 10% apart {mean(ratio > 1.1 for ratio in ratios):.0%};"
        f" inside the interval {mean(a.low <= b.value <= a.high for a, b in both_ways):.0%};"
        f" median width {median(a.relative_width for a, _ in both_ways):.0%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs=2)
    runs = [read_run(path).cases for path in parser.parse_args().runs]
    names = [n for n in runs[0] if all(n in run and run[n].measured for run in runs)]
    one, other = ({name: interval_of(run[name]) for name in names} for run in runs)
    for kind, is_gpu_bound in (("GPU-bound", True), ("CPU-bound", False)):
        if chosen := [name for name in names if bool(GPU_BOUND.match(name)) == is_gpu_bound]:
            print(f"{kind}: {describe(chosen, one, other)}")
    cases = [runs[0][name] for name in names]
    swapped = swaps(cases, one, other) + swaps(cases, other, one)
    print(f"{sum(swapped)} of {len(swapped)} separated pairs of strategies changed places")


if __name__ == "__main__":
    main()
